#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/os/tree_watch.hpp"
#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// The paths that may differ from the index, judged by status without reading content.
struct Scan {
  static constexpr std::size_t kMaxEntries = 200'000;
  static constexpr std::size_t kMaxBytes = 2'000'000'000;

  struct Item {
    InsidePath path;
    std::string stamp;     ///< As in IndexEntry.
    std::int64_t changed;  ///< In nanoseconds since 1970.
    std::size_t size;      ///< The bytes needed to store it.
    bool is_stored;
    bool was_unseen;              ///< Its folder was not listed before, so it may not be new.
    bool was_unreported = false;  ///< The watch missed this change.
  };

  std::vector<Item> candidates;  ///< New, or perhaps changed.
  std::vector<InsidePath> missing;
  std::vector<std::string> large_files;
  /// Maps to their inodes the files with hard links, and the folders that are skipped because of a
  /// marker file inside them. A watch does not report changes to either.
  std::map<std::string, std::uint64_t> unwatchable;
  std::size_t entries = 0;  ///< This and `bytes` count the unchanged ones too.
  std::size_t bytes = 0;

  bool is_too_large() const { return entries > kMaxEntries || bytes > kMaxBytes; }
};

enum class Coverage {
  everything,  ///< The scan ends early once it is too large.
  indexed,     ///< The paths in the index, whatever their size. Of new ones, only small files are
               ///< stored.
};

/// Borrows its members.
struct ScanPlan {
  const Workspace& workspace;
  UndoStore& store;
  std::vector<InsidePath> own_folders;  ///< tenon's own, which are not even indexed.
  Coverage coverage = Coverage::everything;
  /// Also skips rebuildable folders, unless the index has them as ordinary folders.
  bool skips_rebuildable = true;
  TreeWatch::Cursor* watch = nullptr;  ///< Each folder that is listed is added to it.
  std::size_t max_entries = Scan::kMaxEntries;
};

/// Scans everything at and beneath the scopes, which must not overlap. Throws Error or Interrupted.
Scan scan_tree(const ScanPlan& plan, const std::vector<InsidePath>& scopes,
               const std::stop_token& stop);

}  // namespace tenon
