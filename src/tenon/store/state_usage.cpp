#include "tenon/store/state_usage.hpp"

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/json.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/store/undo/replaced_files.hpp"

namespace tenon {
namespace {

using Status = WorkspaceLocation::Status;

void measure(WorkspaceUsage& usage, const std::stop_token& stop) {
  usage.bytes = usage.sessions = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(usage.folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    throw_if_stopped(stop);
    const auto status = status_at(-1, entry->path());
    if (!status || !status->is_file()) continue;
    usage.bytes += status->size;
    if (entry.depth() == 1 && entry->path().extension() == ".jsonl") ++usage.sessions;
    if (entry.depth() <= 1)
      usage.last_used = std::max<std::int64_t>(usage.last_used, status->modified.tv_sec);
  }
}

bool is_in_use(const fs::path& folder) {
  std::vector<fs::path> locks = newest_first(folder / "running");
  std::ranges::move(SessionFolder(folder / "sessions").all(), std::back_inserter(locks));
  locks.push_back(folder / "undoing");
  return std::ranges::any_of(locks, [](const fs::path& path) {
    return path_exists(path) && !try_lock(open_for_reading(path), LockType::shared);
  });
}

/// With `clears`, only what `tenon recover` needs stays.
void trim_undo(const fs::path& folder, bool clears) {
  const fs::path file = folder / UndoStore::kFileName;
  if (clears) remove_tree(folder / "output");
  if (!path_exists(file)) return;
  const fs::file_time_type last_used = fs::last_write_time(file);
  {
    UndoStore store(file);
    store.transact({}, Durability::relaxed, [&] {
      if (ReplacedFiles(store, folder).expire()) store.prune(true);
      if (clears) store.clear();
    });
  }
  fs::last_write_time(file, last_used);
}

void remove_oldest_sessions(const fs::path& folder, std::size_t excess) {
  std::vector<fs::path> sessions = SessionFolder(folder / "sessions").all();
  for (std::size_t freed = 0; freed < excess && !sessions.empty(); sessions.pop_back()) {
    freed += fs::file_size(sessions.back());
    try_remove(sessions.back());
  }
}

/// Trust is by path and content, so a record for a path whose folder is gone only takes space.
void remove_stale_trust(const fs::path& state, const fs::path& workspace) {
  if (path_exists(workspace)) return;
  for (const fs::path& record : newest_first(state / "trust")) {
    if (fs::path(string_member(json_or_null(read_or_empty(record)), "path")).parent_path() ==
        workspace)
      try_remove(record);
  }
}

}  // namespace

std::vector<WorkspaceUsage> state_usage(const fs::path& state, const std::stop_token& stop) {
  std::vector<WorkspaceUsage> all;
  for (const fs::path& folder : newest_first(state / "workspaces"))
    measure(all.emplace_back(WorkspaceUsage{folder, locate_workspace(folder)}), stop);
  std::ranges::sort(all, {}, &WorkspaceUsage::last_used);
  return all;
}

std::size_t free_state(const fs::path& state, std::size_t max_bytes, std::chrono::seconds grace,
                       const std::stop_token& stop) {
  std::vector<WorkspaceUsage> all = state_usage(state, stop);
  std::size_t total = 0;
  for (const WorkspaceUsage& usage : all) total += usage.bytes;
  const std::size_t before = total;
  const auto each = [&](const auto& applies, const auto& free) {
    for (WorkspaceUsage& usage : all) {
      try {
        if (!applies(usage) || !path_exists(usage.folder) || is_in_use(usage.folder)) continue;
        free(usage);
      } catch (const std::runtime_error&) {  // Its store is damaged, or another process removed it.
      }
      total -= usage.bytes;
      measure(usage, stop);
      total += usage.bytes;
    }
  };
  const std::int64_t now = std::time(nullptr);
  const auto is_over = [&](const WorkspaceUsage& /*usage*/) { return total > max_bytes; };
  const auto remove = [&](const WorkspaceUsage& usage) {
    remove_workspace_folder(usage.folder);
    remove_stale_trust(state, usage.location.path);
  };
  each(
      [&](auto& usage) {
        return usage.location.status == Status::gone &&
               (now - usage.last_used >= grace.count() || grace.count() == 0);
      },
      remove);
  each(
      [&](auto& usage) {
        return now - usage.last_used > std::chrono::seconds(ReplacedFiles::kKeptFor).count() &&
               path_exists(usage.folder / "undoing");
      },
      [](auto& usage) {
        trim_undo(usage.folder, false);
        try_remove(usage.folder / "undoing");
      });
  each([&](auto& usage) { return is_over(usage) && usage.location.status == Status::gone; },
       remove);
  each(is_over, [](auto& usage) { trim_undo(usage.folder, true); });
  each(is_over, [&](auto& usage) { remove_oldest_sessions(usage.folder, total - max_bytes); });
  return before - std::min(before, total);
}

void sweep_state(const fs::path& state, std::size_t max_bytes) noexcept {
  try {
    const auto last = status_at(-1, state / "swept");
    if (!path_exists(state / "workspaces") ||
        (last && std::abs(std::time(nullptr) - last->modified.tv_sec) < 3600))
      return;
    const std::optional<Fd> lock = try_lock(state / "swept");
    if (!lock) return;
    set_time_to_now(lock->get());
    free_state(state, max_bytes, ReplacedFiles::kKeptFor, {});
  } catch (const std::exception&) {  // The next sweep tries again.
  }
}

}  // namespace tenon
