#pragma once

#include <set>

#include "tenon/store/undo/scan.hpp"

namespace tenon {

/// Finds where a workspace differs from its index. Once it has scanned a large one, it watches it,
/// and looks only where something has happened. Borrows the workspace and the store. Not
/// thread-safe.
class ChangeDetector {
 public:
  static constexpr std::size_t kWorthWatching = 64;  ///< In entries.
  static constexpr std::size_t kMaxPlaces = 10'000;  ///< Past this, one whole scan is quicker.

  /// `own` is tenon's state, which the workspace may hold.
  ChangeDetector(const Workspace& workspace, UndoStore& store, const fs::path& own)
      : plan_{workspace, store, {own.lexically_relative(workspace.root())}}, watch_(workspace) {}

  /// A scope within the workspace is scanned whole, with the folders that can be rebuilt. Throws
  /// Error or Interrupted.
  Scan scan(const InsidePath& scope, Reach reach, const std::stop_token& stop);

  /// Has the next scan of the workspace be a whole one, for what no watch reports.
  void doubt() { is_doubted_ = true; }

  /// For when the index is no longer what the last scan saw, as after a rollback.
  void start_over() { is_current_ = false; }

  bool is_watching() const { return watch_.is_active(); }

  /// Whether the latest scan of the workspace took the watch's word.
  bool has_trusted() const { return has_trusted_; }

 private:
  bool gather_reports();
  bool holds_a_place(InsidePath path) const;
  std::optional<Scan> scan_places(const std::stop_token& stop);
  Scan scan_whole(const std::stop_token& stop);
  void remember(const Scan& scan);

  ScanPlan plan_;
  TreeWatch::Cursor watch_;
  bool is_current_ = false;  ///< Nothing differs but at the places.
  bool is_doubted_ = false;
  bool has_trusted_ = false;
  std::set<std::string> places_;
  std::map<std::string, std::uint64_t> unwatchable_;
  std::size_t most_entries_ = 0;  ///< This and the next are no less than the workspace has.
  std::size_t most_bytes_ = 0;
};

}  // namespace tenon
