#pragma once

#include "tenon/tools/claude/hook_format.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::claude {

/// Runs a hook's command in the sandbox. If the hook has opted out, it runs with
/// `users_environment` and all of the user's rights. Throws ToolError if it fails, or Interrupted.
HookOutput run_hook_command(const HookCommand& hook, const HookInput& input,
                            const SessionFacts& session, ToolEnvironment& env,
                            const Environment& users_environment);

}  // namespace tenon::claude
