#pragma once

#include <map>

#include "tenon/os/git_index.hpp"
#include "tenon/sandbox/protection.hpp"

namespace tenon {

/// Decides what commands see of the paths that deny rules hide. A device or an empty folder would
/// break test runners, and git would take tracked files for changed or deleted. So each file gets a
/// blank with the size and mode that git's index has, and a filter gives git the content that it
/// has already (see git_settings.cpp). Not thread-safe.
class DeniedPaths {
 public:
  static constexpr std::size_t kMaxBlanksInFolders = 500;  ///< In all. Each takes a mount.
  static constexpr std::size_t kMaxBlankBytes = 1'000'000;

  /// Sets `blanks` in each such guard, and `git_obstacle` where they are not enough.
  void add_blanks(std::vector<Guard>& guards);

 private:
  struct Index {
    std::pair<std::uint64_t, std::int64_t> version;
    std::set<std::string, std::less<>> denied;
    IndexedFiles files;     ///< Those at or beneath the denied paths.
    bool is_split = false;  ///< Then the entries may be out of date.
  };

  const Index& index_of(const fs::path& worktree, const std::vector<Grant*>& grants);

  std::map<fs::path, Index> indexes_;  ///< By work tree.
};

/// Returns a file in `folder` to mount for the blank, or nothing if none can be made.
fs::path source_of(const BlankFile& blank, const fs::path& folder);

/// Returns the path of the first blank that git tracks, or nothing.
fs::path first_tracked(const std::vector<BlankFile>& blanks);

}  // namespace tenon
