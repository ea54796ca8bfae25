#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/os/tree_watch.hpp"
#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// Where files may differ from the index, going by their status. No content is read. A plain value.
struct Scan {
  static constexpr std::size_t kMaxEntries = 200'000;
  static constexpr std::size_t kMaxBytes = 2'000'000'000;

  struct Item {
    InsidePath path;
    std::string stamp;     ///< As in IndexEntry.
    std::int64_t changed;  ///< In nanoseconds since 1970.
    std::size_t size;      ///< What storing it would take.
    bool is_stored;
    bool was_unseen;  ///< Its folder was not looked into before, so it may always have been there.
    bool was_unreported = false;  ///< A watch should have told of it, and did not.
  };

  std::vector<Item> suspects;  ///< New, or perhaps changed.
  std::vector<InsidePath> missing;
  std::vector<std::string> large_files;
  /// With their inodes: the files with hard links, and the folders that a mark inside them keeps
  /// out. A watch hears of no change to either.
  std::map<std::string, std::uint64_t> unwatchable;
  std::size_t entries = 0;  ///< This and `bytes` count the unchanged ones too.
  std::size_t bytes = 0;

  bool is_too_large() const { return entries > kMaxEntries || bytes > kMaxBytes; }
};

enum class Reach {
  everything,  ///< The scan ends early once it is too large.
  indexed,     ///< Only the paths that the index has, however large they have grown together.
};

/// Borrows its members.
struct ScanPlan {
  const Workspace& workspace;
  UndoStore& store;
  InsidePath own;  ///< tenon's state, which is passed over like `.git`.
  Reach reach = Reach::everything;
  /// Also passes over folders that can be rebuilt, unless the index has them as ordinary ones.
  bool skips_rebuildable = true;
  TreeWatch::Cursor* watch = nullptr;  ///< Is given each folder that is listed.
  std::size_t max_entries = Scan::kMaxEntries;
};

/// Of everything at and beneath the scopes, none of which may hold another. Throws Error or
/// Interrupted.
Scan scan_tree(const ScanPlan& plan, const std::vector<InsidePath>& scopes,
               const std::stop_token& stop);

std::int64_t nanoseconds(const std::timespec& time);

}  // namespace tenon
