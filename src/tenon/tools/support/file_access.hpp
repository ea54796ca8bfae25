#pragma once

#include "tenon/core/tool.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Sets `context.read` and `context.write`, which borrow the env and the action.
void give_file_access(ToolEnvironment& env, const Action& action, Context& context);

}  // namespace tenon
