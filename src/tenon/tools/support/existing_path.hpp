#pragma once

#include "tenon/core/tool.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// For a tool whose one effect is on its argument `path`, which must exist. Models put spaces
/// between Chinese and Latin characters, or leave them out: if that is the only difference from
/// exactly one real path, the path is repaired before any check. Any other missing path is an error
/// with suggestions. Borrows the env.
Tool with_existing_path(ToolEnvironment& env, Tool tool);

}  // namespace tenon
