// The input is a command, which is only ever read. A second section is a rule, and a third a path.
#include "tenon/core/shell.hpp"

#include <algorithm>

#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/policy/rule.hpp"

namespace tenon::fuzz {
namespace {

/// By POSIX's rules of quoting, with nothing in common with the parser.
bool has_live_syntax(std::string_view command) {
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::string_view c = command.substr(at, 1);
    if (quote != '\'' && contains("$`", c)) return true;
    if ((quote != '\'' && c == "\\") || (quote == 0 && command.substr(at, 2) == "&&")) {
      ++at;
    } else if (quote != 0) {
      if (c[0] == quote) quote = 0;
    } else if (contains("'\"", c)) {
      quote = c[0];
    } else if (contains("<>(){}&", c)) {
      return true;
    }
  }
  return quote != 0;
}

std::string quoted_command(const ShellWords& words) {
  std::string command;
  for (const std::string& word : words) command += shell_quote(word) + " ";
  return command;
}

void check_plain(std::string_view command, const std::vector<ShellWords>& parts) {
  require(!has_live_syntax(command), "a plain command has no live syntax");
  const auto possible = possible_commands(command);
  const auto nested = possible_commands("echo $(" + std::string(command) + "\n)");
  for (const ShellWords& words : parts) {
    const std::string quoted = quoted_command(words);
    require(parse_plain_command(quoted) == std::vector<ShellWords>(1, words),
            "quoted words are read back");
    require(Rule("bash:" + quoted, "/project").matches_command(words), "a rule matches itself");
    require(std::ranges::find(possible, words) != possible.end(), "each part is a possible one");
    const auto runs_it = [&](const ShellWords& found) { return found.front() == words.front(); };
    require(!is_valid_tool_name(words.front()) || std::ranges::any_of(nested, runs_it),
            "a program is still seen inside a substitution");
  }
}

void check_rule(const Rule& rule, std::string_view command, std::string_view path) {
  for (const ShellWords& words : possible_commands(command)) {
    require(!words.empty(), "a possible command has a program");
    rule.matches_command(words);
  }
  rule.names_file(path);
  const bool touches = rule.touches_path(path);
  require(touches || !rule.matches_path(path), "a rule touches what it matches");
}

}  // namespace

void shell(std::string_view input) {
  const std::string_view command = take_section(input);
  if (const auto parts = parse_plain_command(command)) check_plain(command, *parts);
  const std::string rule(take_section(input));
  const std::string path(input);
  require(Rule("read:**/" + path + "/end", "/project").matches_path("a/b/" + path + "/end/c"),
          "a path matches itself at any depth");
  try {
    check_rule(Rule(rule.empty() ? "bash:git *" : rule, "/project"), command, path);
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::config, "a bad rule is a fault of the settings");
  }
}

}  // namespace tenon::fuzz
