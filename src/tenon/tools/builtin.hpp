#pragma once

#include "tenon/core/registry.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// The tools borrow `env`.
void add_builtin_tools(Registry& registry, ToolEnvironment& env);

/// The call that shows a model what is at a path.
ToolCall call_to_show(const std::string& path, bool is_folder);

}  // namespace tenon
