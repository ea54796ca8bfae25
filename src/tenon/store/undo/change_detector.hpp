#pragma once

#include <set>

#include "tenon/store/undo/scan.hpp"

namespace tenon {

/// Finds where a workspace differs from its index. After the first scan of a large workspace, it
/// watches it and scans only the dirty paths, which are those that may differ. Borrows the
/// workspace and the store. Not thread-safe.
class ChangeDetector {
 public:
  static constexpr std::size_t kWorthWatching = 64;      ///< Counts entries.
  static constexpr std::size_t kMaxDirtyPaths = 10'000;  ///< Above this, a full scan is faster.

  ChangeDetector(const Workspace& workspace, UndoStore& store, std::vector<InsidePath> own_folders)
      : plan_{workspace, store, std::move(own_folders)}, watch_(workspace) {}

  /// A scope below the root is always scanned fully, including rebuildable folders. Throws Error or
  /// Interrupted.
  Scan scan(const InsidePath& scope, Coverage coverage, const std::stop_token& stop);

  /// Makes the next scan of the workspace a full one, to find changes that a watch misses.
  void request_full_scan() { needs_full_scan_ = true; }

  /// Call this when the index no longer matches the last scan, for example after a rollback.
  void invalidate() { is_current_ = false; }

  bool is_watching() const { return watch_.is_active(); }

  /// Returns true if the latest scan of the workspace covered only the dirty paths.
  bool was_incremental() const { return was_incremental_; }

 private:
  bool read_watch();
  std::optional<Scan> scan_dirty_paths(const std::stop_token& stop);
  Scan scan_all(const std::stop_token& stop);
  void remember(const Scan& scan);

  ScanPlan plan_;
  TreeWatch::Cursor watch_;
  bool is_current_ = false;  ///< Only the dirty paths can differ.
  bool needs_full_scan_ = false;
  bool was_incremental_ = false;
  std::set<std::string> dirty_;
  std::map<std::string, std::uint64_t> unwatchable_;
  std::size_t max_entries_ = 0;  ///< These two are upper bounds for the workspace.
  std::size_t max_bytes_ = 0;
};

}  // namespace tenon
