#include "tenon/app/command_hooks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/settings/hook_file.hpp"
#include "tenon/tools/claude/hook_process.hpp"

namespace tenon {
namespace {

const char* permission_mode_for(Mode mode) {
  if (is_read_only(mode)) return "plan";
  if (mode == Mode::edit) return "acceptEdits";
  return mode == Mode::ask ? "default" : "auto";
}

}  // namespace

void CommandHooks::set_session(std::string id, fs::path transcript, std::string model) {
  session_ = {std::move(id), std::move(transcript), std::move(model)};
}

std::vector<Hook> CommandHooks::load(const Configuration& config) {
  std::vector<Hook> hooks;
  report_.clear();
  for (const HookCommand& command : config.extensions.setup.hooks) {
    SetupItem& item = report_.emplace_back(SetupItem{
        "hook", fmt::format("{}, from {}", describe(command), command.file.path.string())});
    if (command.only_watches) item.remark = "It is marked async, but tenon waits for it.";
    if (!command.is_confined) item.description += ", outside the sandbox";
    try {
      hooks.push_back(make(command, config));
    } catch (const std::runtime_error& error) {
      item.is_used = false;
      item.remark = error.what();
      env_.warn(warning(fmt::format("Left out: {}. {}", item.description, item.remark)));
    }
  }
  if (!hooks.empty()) users_environment_ = config.environment;
  return hooks;
}

Hook CommandHooks::make(const HookCommand& command, const Configuration& config) {
  const std::vector<Rule> condition =
      command.condition.empty()
          ? std::vector<Rule>()
          : rules_for({ImportedRule::Kind::ask, command.condition, command.file}, config);
  const auto applies = [this, condition,
                        matches = claude::compile_matcher(command)](const HookInput& input) {
    const auto covers = [&](const Rule& rule) {
      return policy_.covers(rule, input.tool, input.effects);
    };
    try {
      return matches(input) && (condition.empty() || std::ranges::any_of(condition, covers));
    } catch (const Refusal&) {  // The path is out of bounds, so the policy refuses the call.
      return false;
    }
  };
  const std::string words =
      command.arguments ? command.command + " " + join(*command.arguments, " ") : command.command;
  return {command.event,
          fmt::format(
              "`{}` in {}", abbreviate(replace_all(env_.mask(words), "\n", " "), 100),
              (command.file.is_users ? command.file.path
                                     : command.file.path.lexically_relative(env_.workspace.root()))
                  .string()),
          [this, command](const HookInput& input) { return run(command, input); }, applies};
}

HookOutput CommandHooks::run(const HookCommand& command, const HookInput& input) {
  session_.permission_mode = permission_mode_for(policy_.mode());
  session_.workspace = env_.workspace.root();
  session_.home = env_.folders.home;
  const auto as_command = [&](const Workspace&) {
    return std::vector<Effect>{{Effect::Kind::command, command.command}};
  };
  const bool may_write =
      !is_read_only(policy_.mode()) || !command.is_confined || env_.sandbox.tier() == Tier::off;
  const std::function<void()> end_action =
      may_write ? workspace_.undo.begin_action(as_command, input.stop) : nullptr;
  const ScopeExit record([&] {
    if (end_action) end_action();
  });
  return claude::run_hook_command(command, input, session_, env_, users_environment_);
}

}  // namespace tenon
