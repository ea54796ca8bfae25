// Reads shell commands just far enough for rules. Reading only saves questions: the sandbox, not
// this, is what confines a command. Pure.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// A program and its arguments, with their quotes removed.
using ShellWords = std::vector<std::string>;

/// The parts of a command that is plain words joined by `&&`, `||`, `;`, `|` or line ends. It
/// omits `2>&1` and redirections to /dev/null. Nothing for any other command: one with another
/// redirection, a substitution, a variable, a subshell or a comment.
std::optional<std::vector<ShellWords>> parse_plain_command(std::string_view command);

/// Every part of a command that might run as a program with arguments. It may return too many.
std::vector<ShellWords> possible_commands(std::string_view command);

/// Whether a variable or a substitution may stand for a program, as in `$tool run` or `sudo $x`.
bool has_expanded_program(std::string_view command);

}  // namespace tenon
