#include "tenon/tools/user/user_tool.hpp"

#include <fmt/format.h>

#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/command.hpp"

namespace tenon {
namespace {

std::vector<std::string> word_list(const std::string& key, const Json& value, std::size_t line) {
  std::vector<std::string> words;
  for (const Json& word : value) {
    if (!word.is_string() || value.is_object())
      throw ToolFileError(line, key + " must be a list of strings.");
    words.emplace_back(trim(word.get_ref<const std::string&>()));
  }
  return words;
}

void add_effect(UserTool& tool, const std::string& effect, std::size_t line) {
  if (effect == "write") {
    tool.writes = true;
  } else if (effect == "network") {
    tool.uses_network = true;
  } else if (effect == "workspace-code") {
    tool.trusts_workspace = true;
  } else if (effect != "read") {
    throw ToolFileError(
        line,
        fmt::format("There is no effect \"{}\": there are write, network and workspace-code.{}",
                    abbreviate(effect, 80), did_you_mean(effect, {"write", "network"})));
  }
}

}  // namespace

void apply_setting(UserTool& tool, const std::string& key, const Json& value, std::size_t line) {
  if (key == "effects") {
    for (const std::string& effect : word_list(key, value, line))
      add_effect(tool, ascii_lower(effect), line);
  } else if (key == "env") {
    if (!value.is_array())
      throw ToolFileError(line, "ENV lists the variables that the tool needs.");
    tool.variables = word_list(key, value, line);
  } else if (key == "aliases") {
    for (const auto& [alias, name] : value.items()) {
      if (!value.is_object() || !name.is_string())
        throw ToolFileError(line, "Give each alias with the name of the tool or of an argument.");
      tool.aliases[alias] = name;
    }
  } else if (value.is_number() && value >= 1 && value <= CommandCall::kMaxSeconds) {
    tool.seconds = value.get<std::size_t>();
  } else {
    throw ToolFileError(
        line, fmt::format("The timeout is in seconds, from 1 to {}.", CommandCall::kMaxSeconds));
  }
}

}  // namespace tenon
