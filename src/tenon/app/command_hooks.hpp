#pragma once

#include "tenon/app/workspace_runtime.hpp"
#include "tenon/policy/mode_policy.hpp"
#include "tenon/tools/claude/hook_format.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Makes hooks of the commands in the user's files. What they change is recorded for undo. The
/// hooks borrow this, and this borrows its arguments. Not thread-safe.
class CommandHooks {
 public:
  CommandHooks(WorkspaceRuntime& workspace, ToolEnvironment& env, const ModePolicy& policy)
      : workspace_(workspace), env_(env), policy_(policy) {}

  /// One that can't be used is a warning.
  std::vector<Hook> load(const Configuration& config);
  const std::vector<SetupItem>& report() const { return report_; }

  void set_session(std::string id, fs::path transcript, std::string model);

 private:
  Hook make(const HookCommand& command, const Configuration& config);
  HookOutput run(const HookCommand& command, const HookInput& input);

  WorkspaceRuntime& workspace_;
  ToolEnvironment& env_;
  const ModePolicy& policy_;
  Environment users_environment_;
  claude::SessionFacts session_;
  std::vector<SetupItem> report_;
};

}  // namespace tenon
