#pragma once

#include <stop_token>

#include "tenon/tools/tool_environment.hpp"
#include "tenon/tools/user/user_tool.hpp"

namespace tenon {

/// What each source declares, by its file's name. Python parses, but never runs, those that are not
/// in the `cache` folder yet. Throws Interrupted.
std::map<std::string, FileTools> describe_python(const std::map<std::string, std::string>& sources,
                                                 const ToolEnvironment& env, const fs::path& cache,
                                                 const std::stop_token& stop);

/// The command that calls a function. With `loads_workspace_code`, it uses the workspace's virtual
/// environment, if there is one, and its modules. Throws ToolError if there is no Python.
std::vector<std::string> python_call(const ToolEnvironment& env, const fs::path& file,
                                     const std::string& function, bool loads_workspace_code);

}  // namespace tenon
