#include "tenon/store/state_usage.hpp"

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/json.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/store/undo/replaced_files.hpp"
#include "tenon/store/undo/undo_folders.hpp"

namespace tenon {
namespace {

/// An empty file. Its time says when the workspace was first found to be gone.
constexpr const char* kGoneName = "gone";

bool is_gone(const WorkspaceUsage& usage) {
  return usage.location.status == WorkspaceLocation::Status::gone;
}

void measure(WorkspaceUsage& usage, const std::stop_token& stop) {
  usage.bytes = usage.sessions = usage.session_bytes = usage.replaced_bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(usage.folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    throw_if_stopped(stop);
    const auto status = status_at(-1, entry->path());
    if (!status || !status->is_file()) continue;
    usage.bytes += status->size;
    const fs::path inside = entry->path().lexically_relative(usage.folder);
    const fs::path top = *inside.begin();
    if (top == "replaced" || (top == kAddedFoldersName && entry.depth() > 2 &&
                              *std::next(inside.begin(), 2) == "replaced"))
      usage.replaced_bytes += status->size;
    if (top == "sessions" && (inside.extension() == ".jsonl" || entry.depth() > 1)) {
      usage.sessions += entry.depth() > 1 ? 0U : 1U;  // Deeper files are a session's images.
      usage.session_bytes += status->size;
    }
    if (entry.depth() <= 1 && top != kGoneName && top != kMarkerName)
      usage.last_used = std::max<std::int64_t>(usage.last_used, status->modified.tv_sec);
  }
}

bool is_in_use(const fs::path& folder) {
  std::vector<fs::path> locks = newest_first(folder / "running");
  std::ranges::move(SessionFolder(folder / "sessions").all(), std::back_inserter(locks));
  locks.push_back(folder / "undoing");
  return std::ranges::any_of(newest_first(folder / kAddedFoldersName), is_in_use) ||
         std::ranges::any_of(locks, [](const fs::path& path) {
           try {
             return !try_lock(open_for_reading(path), LockType::shared);
           } catch (const std::system_error&) {
             return path_exists(path);
           }
         });
}

/// With `clears`, only what `tenon recover` needs stays.
void trim_undo(const fs::path& folder, bool clears) {
  const fs::path file = folder / UndoStore::kFileName;
  if (clears) remove_tree(folder / "output");
  if (clears) remove_tree(folder / "home");
  for (const fs::path& added : newest_first(folder / kAddedFoldersName)) trim_undo(added, clears);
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
    freed += SessionFolder::size_of(sessions.back());
    SessionFolder::remove(sessions.back());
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

/// Records what was found, and returns for how many seconds the workspace has been gone.
std::int64_t note_location(const WorkspaceUsage& usage) {
  const fs::path note = usage.folder / kGoneName;
  if (usage.location.status == WorkspaceLocation::Status::present)
    mark_workspace_folder(usage.folder, usage.location.path);
  const auto status = status_at(-1, note);
  if (status && !is_gone(usage)) try_remove(note);
  if (!status && is_gone(usage)) write_private_file(note, "");
  return status ? std::time(nullptr) - status->modified.tv_sec : 0;
}

class StateCleaner {
 public:
  StateCleaner(const fs::path& state, const std::stop_token& stop) : state_(state), stop_(stop) {}

  std::size_t total() const {
    return sum([](auto& usage) { return usage.bytes; });
  }

  void remove_expired(std::chrono::seconds grace) {
    each([&](const WorkspaceUsage& usage) {
      if (note_location(usage) >= grace.count() && is_gone(usage)) return remove(usage);
      const bool is_idle = std::time(nullptr) - usage.last_used >
                           std::chrono::seconds(ReplacedFiles::kKeptFor).count();
      if (!is_idle || !path_exists(usage.folder / "undoing")) return false;
      trim_undo(usage.folder, false);
      try_remove(usage.folder / "undoing");
      return true;
    });
  }

  /// Nothing is deleted for a limit that deleting can't reach.
  void apply_limit(std::size_t limit) {
    if (total() <= limit) return;
    const std::size_t fixed = sum([](const WorkspaceUsage& usage) {
      return is_in_use(usage.folder) ? usage.bytes : is_gone(usage) ? 0 : usage.replaced_bytes;
    });
    if (fixed >= limit) limit += fixed;
    each([&](const WorkspaceUsage& usage) {
      return is_gone(usage) && total() > limit && remove(usage);
    });
    each([&](const WorkspaceUsage& usage) {
      if (total() <= limit) return false;
      trim_undo(usage.folder, true);
      return true;
    });
    const std::size_t sessions = sum([](const WorkspaceUsage& usage) {
      return is_in_use(usage.folder) ? 0 : usage.session_bytes;
    });
    if (total() - sessions > limit) return;
    each([&](const WorkspaceUsage& usage) {
      if (total() <= limit) return false;
      remove_oldest_sessions(usage.folder, total() - limit);
      return true;
    });
  }

 private:
  std::size_t sum(const std::function<std::size_t(const WorkspaceUsage&)>& bytes_of) const {
    std::size_t bytes = 0;
    for (const WorkspaceUsage& usage : all_) bytes += bytes_of(usage);
    return bytes;
  }

  /// For the workspaces that are not in use. `step` returns true if it deleted something.
  void each(const std::function<bool(const WorkspaceUsage&)>& step) {
    for (WorkspaceUsage& usage : all_) {
      try {
        if (!path_exists(usage.folder) || is_in_use(usage.folder) || !step(usage)) continue;
      } catch (const std::runtime_error&) {  // Its store is damaged, or another process removed it.
      }
      measure(usage, stop_);
    }
  }

  bool remove(const WorkspaceUsage& usage) const {
    remove_workspace_folder(usage.folder);
    remove_stale_trust(state_, usage.location.path);
    return true;
  }

  const fs::path& state_;
  const std::stop_token& stop_;
  std::vector<WorkspaceUsage> all_ = state_usage(state_, stop_);
};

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
  StateCleaner cleaner(state, stop);
  const std::size_t before = cleaner.total();
  cleaner.remove_expired(grace);
  cleaner.apply_limit(max_bytes);
  return before - std::min(before, cleaner.total());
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
