#include "tenon/store/undo/indexer.hpp"

#include "tenon/core/error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/os/environment.hpp"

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

bool is_locked(const FileState& state) {
  constexpr unsigned kToList = 0500;
  return state.kind == FileState::Kind::folder && (state.mode & kToList) != kToList &&
         !is_superuser();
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
  const Scan found = detector.scan(scope, coverage, stop);
  if (coverage == Coverage::everything && found.is_too_large()) return false;
  record(found, author, stop);
  return true;
}

void Indexer::record(const Scan& found, const Author& author, const std::stop_token& stop) const {
  constexpr std::size_t kWorthProgress = 50'000'000;
  const auto add = [&](Change change, const Authorship& authorship) {
    change.shared = authorship.shared;
    for (const auto& [task, origin] : authorship.tasks) {
      change.origin = origin;
      store.add_change(task, change);
    }
    return !authorship.tasks.empty();
  };
  std::size_t total = 0;
  for (const Scan::Item& item : found.candidates) total += item.size;
  ProgressMeter meter(emit, "Saving the workspace for undo", total < kWorthProgress ? 0 : total);
  std::size_t done = 0;
  for (const Scan::Item& item : found.candidates) {
    throw_if_stopped(stop);
    const FileState now = stored_state(workspace, store, item);
    const Change change{item.path, store.exchange_index(item.path, {now, item.stamp}), now};
    const Author& author_of = item.was_unreported ? author_of_unreported : author;
    if (is_real(change, item.was_unseen) && add(change, author_of(change, item.changed)) &&
        is_locked(now) && !is_locked(change.before))
      look_inside(item, now, author_of);
    meter.reach(done += item.size);
  }
  for (const InsidePath& path : found.missing) {
    const Change change{path, store.exchange_index(path, {}), {}};
    add(change, author(change, 0));
  }
}

/// A command could otherwise hide its changes, by making their folder unreadable.
void Indexer::look_inside(const Scan::Item& folder, const FileState& state,
                          const Author& author) const {
  try {
    const Fd handle = workspace.open_handle(folder.path);
    change_mode(handle, state.mode | 0700U, folder.path.text);
    const ScopeExit lock_again([&] {
      std::error_code ignored;
      fs::permissions(proc_path(handle), static_cast<fs::perms>(state.mode), ignored);
    });
    Scan found = detector.scan(folder.path, Coverage::everything, {});
    std::erase_if(found.candidates, [&](auto& item) { return item.path.text == folder.path.text; });
    for (Scan::Item& item : found.candidates) item.was_unseen = false;
    if (!found.is_too_large()) record(found, author, {});
  } catch (const std::system_error&) {  // It is another user's.
  }
}

}  // namespace tenon
