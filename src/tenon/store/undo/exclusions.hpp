// Reasons not to undo a path, or to ask first, other than a conflict with its current state.
#pragma once

#include <map>

#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// Maps each changed path that a running program is using to a sentence that says so. A database's
/// files must match each other, so if one is in use, all are.
std::map<std::string, std::string> paths_in_use(const Workspace& workspace,
                                                const std::vector<Change>& changes);

/// Returns the name of the database that a journal belongs to, or else `path` itself.
std::string_view database_of(std::string_view path);

/// Whether the branch of a repository that contains one of the paths has moved since `time`.
bool has_commit_since(const Workspace& workspace, const std::vector<Change>& changes,
                      std::int64_t time);

}  // namespace tenon
