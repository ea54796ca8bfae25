#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/os/tree_watch.hpp"

namespace tenon {

/// Keeps track of the paths in a workspace whose names call for a closer look. In a large one, it
/// walks the folders again only when one of them comes, goes or changes its mode. Borrows the
/// workspace. Not thread-safe.
class SensitivePathIndex {
 public:
  static constexpr std::size_t kMaxFolders = 500'000;
  static constexpr std::size_t kWorthWatching = 64;  ///< In folders and suspects.

  explicit SensitivePathIndex(const Workspace& workspace) : workspace_(workspace) {}

  /// False if there are too many folders. Throws Interrupted.
  bool update(const std::stop_token& stop);

  /// One that is taken out comes back if its file changes. Some may be gone.
  std::set<std::string>& suspects() { return suspects_; }

  /// The folders that can't be looked into.
  const std::vector<InsidePath>& closed() const { return closed_; }

 private:
  struct Listing {
    timespec changed = {};
    ino_t inode = 0;
    std::vector<std::string> subfolders = {};
    std::vector<std::string> suspects = {};
  };

  bool follow_reports();
  bool walk(const std::stop_token& stop);
  Fd open(const InsidePath& path);
  const Listing& listing_of(const InsidePath& path, const Fd& folder);

  const Workspace& workspace_;
  TreeWatch watch_;
  bool is_current_ = false;
  std::map<std::string, Listing> listings_;
  std::set<std::string> suspects_;
  std::vector<InsidePath> closed_;
};

}  // namespace tenon
