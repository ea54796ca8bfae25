#include "tenon/app/missing_program.hpp"

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// It goes by the form of the line, because the words depend on the user's language.
std::string_view program_in(std::string_view line, std::string_view command) {
  const std::vector<std::string_view> parts = split(line, ':');
  // "bash: line 1: NAME: command not found"
  const std::string_view speaker = parts[0].substr(parts[0].rfind('/') + 1);
  if (parts.size() == 4 && has_word("sh bash dash", speaker)) return trim(parts[2]);
  // "timeout: failed to run command 'NAME': ...", and the same from `env` or `nice`
  const std::vector<std::string_view> quoted = split(line, '\'');
  return quoted.size() == 3 && has_word(command, parts[0]) ? quoted[1] : "";
}

}  // namespace

std::string missing_program(std::string_view command, const ToolResult& result) {
  constexpr int kNotFound = 127;
  if (result.facts.exit_code != kNotFound || has_word(command, "PATH")) return "";
  std::string output = replace_all(result.content, "：", ":");
  for (const char* quote : {"‘", "’", "“", "”"})
    output = replace_all(std::move(output), quote, "'");
  for (const std::string_view line : split_lines(output)) {
    const std::string_view name = program_in(line, command);
    if (!contains(name, "/") && has_word(command, name)) return std::string(name);
  }
  return "";
}

}  // namespace tenon
