#include "tenon/store/undo/indexer.hpp"

#include "tenon/core/error.hpp"

namespace tenon {
namespace {

FileState stored_state(const Workspace& workspace, UndoStore& store, const Scan::Item& item) {
  if (!item.is_stored) {
    const auto status = status_if_reachable(workspace, item.path);
    return status ? unstored_state(*status) : FileState();
  }
  const Observed now = observe(workspace, item.path);
  if (now.state.kind == FileState::Kind::file || now.state.kind == FileState::Kind::link) {
    store.add_content(now.state.digest, now.content);
  }
  return now.state;
}

/// Returns false for an entry that is new only because its folder is now scanned.
bool is_real(const Change& change, bool was_unseen) {
  const bool is_uncovered = change.before.kind == FileState::Kind::unstored_folder &&
                            change.after.kind == FileState::Kind::folder;
  return !change.before.is_same(change.after) && !is_uncovered &&
         (change.before.exists() || !was_unseen);
}

}  // namespace

bool Indexer::refresh(const InsidePath& scope, const Author& author, Coverage coverage,
                      const std::stop_token& stop) const {
  constexpr std::size_t kWorthProgress = 50'000'000;
  const Scan found = detector.scan(scope, coverage, stop);
  if (coverage == Coverage::everything && found.is_too_large()) return false;

  const auto record = [&](Change change, const Author& author_of, std::int64_t time) {
    const Authorship authorship = author_of(change, time);
    change.shared = authorship.shared;
    if (authorship.task != 0) store.add_change(authorship.task, change);
  };
  std::size_t total = 0;
  for (const Scan::Item& item : found.candidates) total += item.size;
  ProgressMeter meter(emit, "Saving the workspace for undo", total < kWorthProgress ? 0 : total);
  std::size_t done = 0;
  for (const Scan::Item& item : found.candidates) {
    throw_if_stopped(stop);
    const FileState now = stored_state(workspace, store, item);
    const Change change{item.path, store.exchange_index(item.path, {now, item.stamp}), now};
    if (is_real(change, item.was_unseen)) {
      record(change, item.was_unreported ? author_of_unreported : author, item.changed);
    }
    meter.reach(done += item.size);
  }
  for (const InsidePath& path : found.missing) {
    record({path, store.exchange_index(path, {}), {}}, author, 0);
  }
  return true;
}

}  // namespace tenon
