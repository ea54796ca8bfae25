// What the tools that run commands share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/core/argument.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

struct CommandCall {
  static constexpr std::size_t kDefaultSeconds = 120;
  static constexpr std::size_t kMaxSeconds = 86'400;

  std::vector<std::string> argv;  ///< The first is a program's path.
  std::optional<Path> cwd;
  std::optional<Positive> timeout;
  std::vector<Need> needs = {};
  bool is_shell = false;            ///< The last argument is a shell command.
  std::string timeout_advice = {};  ///< If empty, it names the argument `timeout`.
};

/// The `argv` that runs a shell command.
std::vector<std::string> shell_argv(const ToolEnvironment& env, const std::string& command);

/// For a tool with an effect of the kind `command`. Marks a command that only looks, and refuses
/// one that could write the mask in place of a secret.
Tool with_command_checks(Tool tool);

/// Throws if the folder to run in can't be used.
ConfinedCommand confined(const ToolEnvironment& env, const CommandCall& call,
                         const Context& context);

/// Returns the output. Throws ToolError with it, if the command fails or runs out of time.
std::string run_command_call(ToolEnvironment& env, const CommandCall& call, const Context& context);

/// Throws ToolError, with the output, unless the command ran to its own end.
void require_exit(const CommandEnd& end, std::size_t seconds, const std::string& output);

/// For the person who is asked about a command.
std::string command_preview(const ToolEnvironment& env, const std::string& command,
                            const std::optional<Path>& cwd);

}  // namespace tenon
