#pragma once

#include <stop_token>

#include "tenon/core/registry.hpp"
#include "tenon/tools/own/own_tool.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon {

/// Adds the tools of a folder's files, but for those in subfolders or whose names start with `_` or
/// `.`. A broken file or a name that is taken is a warning to `toolbox.warn`, with its line. The
/// tools borrow the toolbox. Throws Interrupted.
void add_own_tools(Registry& registry, ToolFolder folder, Toolbox& toolbox,
                   const Environment& environment, const fs::path& cache,
                   const std::stop_token& stop);

/// The text of a working tool of that name: in Python, or a shell script.
std::string tool_template(const std::string& name, bool is_python);

}  // namespace tenon
