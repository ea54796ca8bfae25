
#include "tenon/core/make_error.hpp"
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

/// A path is shown, matched and granted as where it really leads. It must be written that way, so
/// that no link can be changed between the question and the command.
std::string checked_need(const std::string& need) {
  if (Need::named(need).kind != Need::Kind::path) return need;
  if (!need.starts_with('/') || contains(need, std::string(1, '\0'))) {
    throw tool_error(R"(needs takes "network", "git" or absolute paths, not "{}".)",
                     abbreviate(need, 80));
  }
  std::error_code error;
  const fs::path real = fs::canonical(need, error);
  if (error) {
    throw tool_error("needs names {}: {}. Name a folder that exists.", need, error.message());
  }
  if (real / "" != fs::path(need) / "") {
    throw tool_error("needs names {}, which leads to {}. Name that.", need, real.string());
  }
  return real;
}

std::vector<Effect> need_effects(const Needs& needs) {
  std::vector<Effect> effects;
  for (const std::string& need : needs.value_or(std::vector<std::string>())) {
    effects.push_back({Effect::Kind::need, checked_need(need)});
  }
  return effects;
}

std::string run_shell(ToolEnvironment& env, const BashArgs& args, const Context& context) {
  const std::string shell = env.sandbox.find_own_program("bash").value_or("/bin/bash");
  CommandCall call{{shell, "-c", "--", args.command}, args.cwd, args.timeout};
  for (const Effect& need : need_effects(args.needs))
    call.needs.push_back(Need::named(need.target));
  return run_command_call(env, call, context);
}

}  // namespace

std::optional<Tool> bash(ToolEnvironment& env) {
  if (!env.commands.empty()) return std::nullopt;
  using Args = BashArgs;
  return make_tool(
      "bash",
      "Run a shell command in the workspace, with no terminal and no input. Its sandbox has no "
      "network, and .git is read-only.",
      {runs("command", &Args::command), arg("timeout", &Args::timeout, "Seconds, default 120"),
       reads("cwd", &Args::cwd),
       affects("needs", &Args::needs,
               "Extra rights for this command alone, which the user is asked for: network, git (to "
               "commit), or an absolute path outside the workspace",
               need_effects)},
      [&](const Args& args, Context& context) { return run_shell(env, args, context); },
      [&](const Args& args) { return command_preview(env, args.command, args.cwd); });
}

}  // namespace tenon::tools
