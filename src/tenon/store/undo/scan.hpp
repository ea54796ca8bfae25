#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// The status of everything at and beneath a path. No content is read. A plain value.
struct Scan {
  static constexpr std::size_t kMaxEntries = 200'000;
  static constexpr std::size_t kMaxBytes = 2'000'000'000;

  struct Item {
    std::string stamp;        ///< As in IndexEntry.
    std::int64_t changed;     ///< In nanoseconds since 1970.
    std::size_t size;         ///< What storing it would take.
    FileState unstored = {};  ///< Its state, if it is not to be stored.
  };

  std::map<std::string, Item> items;
  std::set<std::string, std::less<>> unseen;  ///< Folders that were not looked into.
  std::vector<std::string> large_files;
  std::size_t bytes = 0;

  /// The scan ends early once this is true.
  bool is_too_large() const { return items.size() > kMaxEntries || bytes > kMaxBytes; }
};

enum class Reach {
  everything,
  indexed,  ///< Only the paths that the index has, however large they have grown together.
};

/// Passes over `.git` and the folder `own` (tenon's state). A scan of the whole workspace also
/// passes over folders that can be rebuilt, unless `index` has them as ordinary ones. Throws
/// Interrupted.
Scan scan_tree(const Workspace& workspace, const InsidePath& scope, const Index& index,
               const fs::path& own, Reach reach, const std::stop_token& stop);

std::int64_t nanoseconds(const timespec& time);

}  // namespace tenon
