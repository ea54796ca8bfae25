#include <fmt/format.h>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/command.hpp"

namespace tenon::tools {
namespace {

using Needs = std::optional<std::vector<std::string>>;

struct BashArgs {
  std::string command;
  std::optional<Positive> timeout;
  std::optional<Path> cwd;
  Needs needs;
};

std::vector<Effect> need_effects(const Needs& needs) {
  std::vector<Effect> effects;
  for (const std::string& need : needs.value_or(std::vector<std::string>())) {
    if (need != "network" && need != "git" && !need.starts_with('/')) {
      throw ToolError(fmt::format(R"(needs takes "network", "git" or absolute paths, not "{}".)",
                                  abbreviate(need, 80)));
    }
    effects.push_back({Effect::Kind::need, need});
  }
  return effects;
}

std::string run_shell(Toolbox& toolbox, const BashArgs& args, const Context& context) {
  const std::string shell = find_program("bash", toolbox.environment).value_or("/bin/bash");
  return run_command_call(toolbox, {{shell, "-c", "--", args.command}, args.cwd, args.timeout},
                          context);
}

}  // namespace

std::optional<Tool> bash(Toolbox& toolbox) {
  if (!toolbox.commands.empty()) return std::nullopt;
  using Args = BashArgs;
  return make_tool(
      "bash", "Run a shell command in the workspace, with no terminal and no input.",
      {runs("command", &Args::command), arg("timeout", &Args::timeout, "Seconds, default 120"),
       reads("cwd", &Args::cwd),
       affects("needs", &Args::needs,
               "Extra rights, which the user is asked for: network, git (to commit), or an "
               "absolute path outside the workspace",
               need_effects)},
      [&](const Args& args, Context& context) { return run_shell(toolbox, args, context); },
      [&](const Args& args) { return command_preview(toolbox, args.command, args.cwd); });
}

}  // namespace tenon::tools
