// Short lists of the workspace's files, for a model that does not know them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tenon/tools/tool_environment.hpp"

namespace tenon {

using MayShow = std::function<bool(std::string_view path)>;

/// False if a guard or a rule hides it.
bool is_listed(const Place& place, const MayShow& may_show);

/// Folders of generated files, which would fill a listing.
bool is_bulky_folder(std::string_view name);

/// One short line: all the files of a small workspace, or the top level of a larger one.
std::string files_overview(const ToolEnvironment& env, const MayShow& may_show);

/// In order, for completion. Folders end in a slash.
std::vector<std::string> paths_starting_with(const ToolEnvironment& env, const std::string& start,
                                             const MayShow& may_show);

/// A sentence with the paths that are most like `missing`, or else with the overview.
std::string suggest_paths(const ToolEnvironment& env, const InsidePath& missing,
                          const MayShow& may_show);

}  // namespace tenon
