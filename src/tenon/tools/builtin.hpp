#pragma once

#include "tenon/core/registry.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon {

/// The tools borrow `toolbox`.
void add_builtin_tools(Registry& registry, Toolbox& toolbox);

/// The call that shows a model what is at a path.
ToolCall call_to_show(const std::string& path, bool is_folder);

}  // namespace tenon
