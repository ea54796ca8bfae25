#pragma once

#include "tenon/policy/mode_policy.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Keeps a sub-agent within the patterns of its definition, such as `tools: Bash(git log:*)`.
/// Borrows its arguments.
Interceptor agent_limits_interceptor(const ToolEnvironment& env, const ModePolicy& policy);

}  // namespace tenon
