#pragma once

#include <map>

#include "tenon/os/files.hpp"

namespace tenon {

/// What git's index remembers of a file: the low 32 bits of each value.
struct IndexedFile {
  std::uint32_t seconds;  ///< With `nanoseconds`, when it was last modified.
  std::uint32_t nanoseconds;
  std::uint32_t size;
  std::uint32_t mode = 0;     ///< With the kind of file, as in `st_mode`.
  bool is_announced = false;  ///< By `git add -N`, so the index has no content.
  bool is_skipped = false;    ///< As by a sparse checkout, so git does not look for the file.

  /// Whether git has indexed the file in exactly this state.
  bool matches(const FileStatus& status) const;
};

/// By path from the top of the work tree.
using IndexedFiles = std::map<std::string, IndexedFile>;

/// Returns the entries of an index file, versions 2 to 4, whose paths `is_wanted` accepts.
/// `hash_bytes` is 20 for SHA-1. Stops at damage. Pure.
IndexedFiles parse_git_index(std::string_view bytes, std::size_t hash_bytes,
                             const std::function<bool(std::string_view path)>& is_wanted);

/// The same, for a work tree. Returns none if the index is unreadable or over 256 MB.
/// `name` can also be that of a split index's shared part.
IndexedFiles read_git_index(const fs::path& worktree,
                            const std::function<bool(std::string_view path)>& is_wanted,
                            const fs::path& name = "index");

}  // namespace tenon
