#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/os/tree_walker.hpp"

namespace tenon {

/// Tracks the paths in a workspace whose names or kinds suggest that they need a guard. In a large
/// workspace, it walks again only the folders that were created, moved or given another mode.
/// Borrows the workspace. Not thread-safe.
class SensitivePathIndex {
 public:
  static constexpr std::size_t kMaxFolders = 500'000;
  static constexpr std::size_t kWorthWatching = 64;  ///< Counts folders and candidates.

  using Filter = std::function<bool(const InsidePath&)>;

  /// It also tracks the paths that `is_wanted` accepts, which is called on several threads.
  explicit SensitivePathIndex(
      const Workspace& workspace, Filter is_wanted = [](const InsidePath&) { return false; })
      : workspace_(workspace), is_wanted_(std::move(is_wanted)) {}

  /// Returns false if there are too many folders. Throws Interrupted.
  bool update(const std::stop_token& stop);

  /// The caller may erase a path, which is added again if its file changes. Some may not exist.
  std::set<std::string>& candidates() { return candidates_; }

  /// The folders that can't be listed.
  const std::vector<InsidePath>& unreadable() const { return unreadable_; }

 private:
  class Walker;

  /// The subfolders and candidates of a folder that has no watch. They are valid while its inode
  /// and time are the same.
  struct Listing {
    std::tuple<std::uint64_t, std::time_t, long> version;
    std::vector<TreeWalker::Entry> entries;
  };

  bool is_candidate(const InsidePath& file, FileKind kind) const;
  std::set<std::string> folders_to_walk(const TreeWatch::Changes& changes) const;
  bool apply(const TreeWatch::Changes& changes, const std::stop_token& stop);
  void forget(const InsidePath& folder);
  bool rebuild(const std::stop_token& stop);

  const Workspace& workspace_;
  Filter is_wanted_;
  TreeWatch::Cursor watch_{workspace_};
  bool is_current_ = false;
  std::map<std::string, Listing> listings_;
  std::set<std::string> folders_;  ///< Without the root.
  std::set<std::string> candidates_;
  std::vector<InsidePath> unreadable_;
};

}  // namespace tenon
