#pragma once

#include <functional>
#include <stop_token>

#include "tenon/core/event.hpp"
#include "tenon/store/undo/attribution.hpp"
#include "tenon/store/undo/change_detector.hpp"

namespace tenon {

/// Brings the index up to date with the workspace, and stores the content that is new. Borrows its
/// members. Use it inside a transaction.
struct Indexer {
  /// Says who made a change. `time` is when, or 0 for a deletion.
  using Author = std::function<Authorship(const Change& change, std::int64_t time)>;

  const Workspace& workspace;
  UndoStore& store;
  ChangeDetector& detector;
  const EventSink& emit;
  Author author_of_unreported;  ///< For a change that may be older than the last refresh.

  /// Returns false and changes nothing if the scope is too large. Throws Error or Interrupted.
  bool refresh(const InsidePath& scope, const Author& author, Coverage coverage,
               const std::stop_token& stop) const;

 private:
  void record(const Scan& found, const Author& author, const std::stop_token& stop) const;
  void look_inside(const Scan::Item& folder, const FileState& state, const Author& author) const;
};

}  // namespace tenon
