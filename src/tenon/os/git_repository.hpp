// Reads facts from a repository's files. It never runs git, which would obey settings that a
// command may have written. No function throws.
#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

/// Returns the content of one of git's small files, trimmed, or "".
std::string read_git_file(const fs::path& path);

/// Returns the repository that `worktree/.git` is or refers to. It may not exist.
fs::path git_folder_of(const fs::path& worktree);

/// Whether another commit was made or checked out after `time`, in nanoseconds since 1970.
bool has_head_moved_since(const fs::path& worktree, std::int64_t time);

}  // namespace tenon
