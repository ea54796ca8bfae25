#pragma once

#include "tenon/core/registry.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon {

/// The tools borrow `toolbox`.
void add_builtin_tools(Registry& registry, Toolbox& toolbox);

}  // namespace tenon
