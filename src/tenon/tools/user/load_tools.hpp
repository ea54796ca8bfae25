#pragma once

#include <stop_token>

#include "tenon/core/registry.hpp"
#include "tenon/tools/tool_environment.hpp"
#include "tenon/tools/user/user_tool.hpp"

namespace tenon {

/// Adds the tools of a folder's files, except those in subfolders or whose names start with `_` or
/// `.`. A broken file or a name that is taken is a warning to `env.warn`, with its line. The
/// tools borrow the env. Throws Interrupted.
void add_user_tools(Registry& registry, ToolFolder folder, ToolEnvironment& env,
                    const Environment& environment, const fs::path& cache,
                    const std::stop_token& stop);

/// The text of a working tool of that name: in Python, or a shell script.
std::string tool_template(const std::string& name, bool is_python);

}  // namespace tenon
