// Reads facts from a repository's files. It never runs git, which would obey settings that a
// command may have written. No function throws.
#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

/// Returns the content of one of git's small files, trimmed, or "".
std::string read_git_file(const fs::path& path);

/// Returns the repository that `worktree/.git` is or refers to. It may not exist.
fs::path git_folder_of(const fs::path& worktree);

/// Returns the nearest folder above `path` that has a `.git`, or else the root folder.
fs::path worktree_above(const fs::path& path);

/// Whether another commit was made or checked out after `time`, in nanoseconds since 1970.
bool has_head_moved_since(const fs::path& worktree, std::int64_t time);

/// The repository that a folder belongs to. Paths are absolute, with no link in them.
struct Repository {
  fs::path worktree;
  fs::path top;         ///< The work tree itself, or for a submodule that of its superproject.
  fs::path git_folder;  ///< For a linked work tree, that of the main one, which contains its own.
};

/// Returns the repository whose top is `folder`. If its `.git` file leads outside, the other side
/// must confirm that, because a command could have written the file.
std::optional<Repository> repository_at(const fs::path& folder);

/// The `.git` files of the linked work trees. Each refers back to the repository.
std::vector<fs::path> worktree_links(const Repository& repository);

/// Also looks above `folder`, but not at `home` or above it, in a shared folder such as /tmp, or in
/// a folder that has another owner.
std::optional<Repository> find_repository(const fs::path& folder, const fs::path& home);

}  // namespace tenon
