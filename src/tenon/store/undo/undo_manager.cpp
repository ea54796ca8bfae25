#include "tenon/store/undo/undo_manager.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/replace_file.hpp"
#include "tenon/store/undo/replaced_files.hpp"
#include "tenon/store/workspace_folder.hpp"

namespace tenon {
namespace {

std::string too_large_warning() {
  return fmt::format("Undo can't cover commands here: the workspace has more than {} files or {}.",
                     Scan::kMaxEntries, human_size(Scan::kMaxBytes));
}

/// A write through a memory mapping is reported when it is closed, which may be during an action.
bool is_older_than(const OpenAction& action, const Change& change, std::int64_t time) {
  constexpr std::int64_t kCoarsestClock = 2'000'000'000;
  return change.before.kind == FileState::Kind::file &&
         change.after.kind == FileState::Kind::file && change.before.inode == change.after.inode &&
         time < action.started - kCoarsestClock;
}

}  // namespace

UndoManager::UndoManager(const Workspace& workspace, fs::path folder,
                         const std::vector<fs::path>& own_folders, EventSink emit)
    : workspace_(workspace), folder_(std::move(folder)), emit_(std::move(emit)) {
  for (const fs::path& own : own_folders) {
    std::error_code ignored;
    own_folders_.push_back(
        {fs::weakly_canonical(own, ignored).lexically_relative(workspace.root())});
  }
}

UndoManager::~UndoManager() {
  if (liveness_fd_ && !has_open_action_) try_remove(folder_ / "running" / owner_);
}

UndoStore& UndoManager::store() {
  try {
    return store_ ? *store_ : store_.emplace(folder_ / UndoStore::kFileName);
  } catch (const std::system_error& error) {
    throw task_error(ErrorKind::storage, "The undo store can't be used. {}.", error.what());
  }
}

ChangeDetector& UndoManager::detector() {
  return detector_ ? *detector_ : detector_.emplace(workspace_, store(), own_folders_);
}

bool UndoManager::was_in_action(std::int64_t time) const {
  return std::ranges::any_of(
      action_times_, [&](auto& action) { return action.first <= time && time <= action.second; });
}

Indexer UndoManager::indexer() {
  const auto by_file_time = [this](const Change&, std::int64_t time) {
    return was_in_action(time) ? Authorship{{{task_, Origin::command}}} : Authorship();
  };
  return {workspace_, store(), detector(), emit_, by_file_time};
}

std::int64_t UndoManager::file_time_now() {
  if (!liveness_fd_) liveness_fd_ = try_lock(folder_ / "running" / owner_).value();
  set_time_to_now(liveness_fd_.get());
  return nanoseconds(status_of(liveness_fd_.get()).modified);
}

/// Since Linux 6.13, a second change within one tick gets an exact time, and no later change to any
/// file gets an earlier one.
void UndoManager::advance_file_clock() {
  file_time_now();
  file_time_now();
}

void UndoManager::transact(const std::stop_token& stop, Durability durability,
                           const std::function<void()>& work) {
  try {
    store().transact(stop, durability, work);
  } catch (...) {
    if (detector_) detector_->invalidate();
    throw;
  }
}

void UndoManager::warn_once(const std::string& message) {
  if (warned_.insert(message).second) emit_(warning(message));
}

UndoManager::Task::Task(UndoManager& manager, TaskLabel label, std::stop_token stop)
    : manager_(manager) {
  mark_workspace_folder(manager.folder_, manager.workspace_.root());
  manager.task_stop_ = std::move(stop);
  label.goal = abbreviate(label.goal, 1000);
  manager.label_ = std::move(label);
  manager.task_ = 0;
  manager.action_times_.clear();
  manager.outside_changes_.clear();
  if (manager.detector_) manager.detector_->request_full_scan();
}

UndoManager::Task::~Task() { manager_.finish_task(); }

void UndoManager::scan_everything(const std::stop_token& stop) {
  detector().request_full_scan();
  record_outside_changes({{"."}}, record_abandoned_actions(stop), stop);
}

void UndoManager::record_late_changes(const std::stop_token& stop) {
  if (task_ != 0) transact(stop, Durability::on_disk, [&] { scan_everything(stop); });
}

void UndoManager::finish_task() noexcept {
  const std::optional<std::stop_token> stop = std::exchange(task_stop_, {});
  if (!stop || task_ == 0) return;
  try {
    transact(*stop, Durability::on_disk, [this] {
      if (detector().was_incremental()) scan_everything({});
      if (inventory_)
        record_uncopied(task_, *inventory_, [this](auto time) { return was_in_action(time); });
      store().prune(ReplacedFiles(store(), folder_).expire());
    });
    if (const auto folders = latest_changes().uncopied_folders; !folders.empty()) {
      emit_(warning(fmt::format(
          "This task changed folders that undo does not copy: {}. `tenon diff` lists the changes.",
          first_few(folders, 10))));
    }
  } catch (const std::exception&) {  // The next task scans and prunes too.
  }
  inventory_.reset();
}

void UndoManager::record_uncopied(std::int64_t task, const Inventory& inventory,
                                  const std::function<bool(std::int64_t)>& counts) {
  const std::vector<Change> changes = inventory.changes(counts);
  if (changes.empty()) return;
  // A file tool's change has a copy, and a folder that was replaced as a whole needs no details.
  std::set<std::string> known;
  for (const Change& change : store().changes(task)) {
    if (change.before.kind != change.after.kind || change.before.inode != change.after.inode ||
        !change.after.is_unstored())
      known.insert(change.path.text);
  }
  for (const Change& change : changes) {
    if (!known.contains(change.path.text) && !known.contains(change.uncopied_folder))
      store().add_change(task, change);
  }
}

bool UndoManager::covers_commands(const std::stop_token& stop) {
  try {
    Scan scan = detector().scan({"."}, Coverage::everything, stop);
    std::erase_if(scan.large_files, [&](auto& path) { return !large_files_.insert(path).second; });
    if (scan.is_too_large() && store().is_overgrown()) return true;
    if (scan.is_too_large()) {
      warn_once(too_large_warning());
    } else if (!scan.large_files.empty()) {
      warn_once(fmt::format("Undo keeps no copy of a file over {}: {}.",
                            human_size(FileState::kMaxFileBytes), first_few(scan.large_files, 5)));
    }
    return !scan.is_too_large();
  } catch (const Error& error) {
    warn_once(fmt::format("Changes can't be undone. {}", error.what()));
    return false;
  }
}

std::vector<InsidePath> UndoManager::scopes_of(const std::vector<Effect>& effects) {
  std::vector<InsidePath> scopes;
  bool whole = false;
  for (const Effect& effect : effects) {
    whole = whole || effect.kind == Effect::Kind::command;
    if (effect.kind != Effect::Kind::write) continue;
    for (const auto last : {Workspace::LastLink::follow, Workspace::LastLink::keep}) {
      InsidePath path = workspace_.resolve(effect.target, last);
      while (!workspace_.status(path.parent())) path = path.parent();  // Folders that it may make.
      if (scopes.empty() || scopes.back().text != path.text) scopes.push_back(path);
    }
  }
  return whole ? std::vector<InsidePath>{{"."}} : scopes;
}

bool UndoManager::begin_action(const std::vector<Effect>& effects, const std::stop_token& stop) {
  const std::vector<InsidePath> scopes = scopes_of(effects);
  const auto command = std::ranges::find(effects, Effect::Kind::command, &Effect::kind);
  if (scopes.empty() ||
      !open_action(scopes, command == effects.end() ? "" : abbreviate(command->target, 10'000),
                   stop))
    return false;
  ++action_depth_;
  return true;
}

/// Most commands are short, so a short wait tells their changes apart for certain.
bool UndoManager::must_wait_for(const std::vector<OpenAction>& running) {
  const std::int64_t oldest = system_time_now() - std::chrono::nanoseconds(kMaxOverlapWait).count();
  return action_depth_ == 0 && std::ranges::any_of(running, [&](const OpenAction& action) {
           return action.owner != owner_ && action.scope.text == "." && action.started > oldest;
         });
}

void UndoManager::add_action(const std::vector<InsidePath>& scopes, const std::string& command,
                             const std::stop_token& stop) {
  if (scopes.front().text == "." && !inventory_)
    inventory_.emplace(workspace_, store().uncopied_folders(), true, stop);
  const std::int64_t now = file_time_now();
  if (!store().is_open_task(task_)) task_ = store().add_task(label_, now);
  for (const InsidePath& scope : scopes) store().open_action({owner_, task_, scope, now, command});
  if (action_depth_ == 0) action_times_.emplace_back(now, INT64_MAX);
}

bool UndoManager::open_action(const std::vector<InsidePath>& scopes, const std::string& command,
                              const std::stop_token& stop) {
  try {
    store();
  } catch (const Error& error) {
    warn_once(fmt::format("Changes can't be undone. {}", error.what()));
    return false;
  }
  const Deadline deadline = Clock::now() + kMaxOverlapWait;
  bool covered = true;
  for (bool waits = true; waits;) {
    transact(stop, Durability::on_disk, [&] {
      const std::vector<OpenAction> running = record_abandoned_actions(stop);
      waits = scopes.front().text == "." && Clock::now() < deadline && must_wait_for(running);
      if (waits) return;
      covered = record_outside_changes(scopes, running, stop);
      if (covered) add_action(scopes, command, stop);
    });
    if (waits) sleep_for(std::chrono::milliseconds(10), stop);
  }
  if (!covered) warn_once(too_large_warning());
  has_open_action_ = covered || action_depth_ > 0;
  return covered;
}

/// Records changes made outside this process's actions. Returns false if a scope is too large.
bool UndoManager::record_outside_changes(const std::vector<InsidePath>& scopes,
                                         const std::vector<OpenAction>& running,
                                         const std::stop_token& stop) {
  const auto author = [&](const Change& change, std::int64_t time) {
    if (!action_times_.empty() && change.before.exists() && time >= action_times_.front().first)
      outside_changes_.insert(change.path.text);
    return attribute(change.path, running);
  };
  return std::ranges::all_of(scopes, [&](const InsidePath& scope) {
    if (!indexer().refresh(scope, author, Coverage::everything, stop))
      return store().is_overgrown() && indexer().refresh(scope, author, Coverage::indexed, stop);
    if (scope.text == ".") store().set_overgrown(false);
    return true;
  });
}

void UndoManager::record_changes(const InsidePath& scope, const Indexer::Author& author,
                                 const std::stop_token& stop) {
  if (indexer().refresh(scope, author, Coverage::everything, stop)) return;
  indexer().refresh(scope, author, Coverage::indexed, stop);
  store().set_overgrown(true);
  warn_once(
      "A command made the workspace too large to copy. Undo still covers the earlier files, and "
      "can remove the new ones, but it has no copy of those.");
}

void UndoManager::end_action(const std::stop_token& stop) {
  if (--action_depth_ > 0) return;  // The outermost action records the nested ones.
  const std::int64_t ended = action_times_.back().second = system_time_now();
  try {
    advance_file_clock();
    // If this transaction is lost, the action is later recorded as an abandoned one.
    transact(stop, Durability::relaxed, [&] {
      const std::vector<OpenAction> all = store().open_actions();
      for (const OpenAction& action : all) {  // Also one that failed to close.
        if (action.owner != owner_) continue;
        const auto author = [&](const Change& change, std::int64_t time) {
          const bool is_users = detector().is_watching() && is_older_than(action, change, time);
          return is_users ? Authorship() : attribute(change.path, all);
        };
        record_changes(action.scope, author, {});
        store().set_end(action.task, ended);
        store().add_command_time(action.started, ended);
      }
      store().close_actions(owner_);
    });
    has_open_action_ = false;
  } catch (const Interrupted&) {  // The call keeps its own result.
  } catch (const Error& error) {
    warn_once(fmt::format("What this call changed could not be recorded yet. {}", error.what()));
  }
}

TaskChanges UndoManager::latest_changes() {
  TaskChanges summary;
  std::set<std::string> folders;
  if (task_ == 0) return summary;
  const bool is_undone = !store().is_open_task(task_);  // As after the last of several attempts.
  for (const Change& change : store().changes(task_)) {
    const auto either_is = [&](FileState::Kind kind) {
      return change.before.kind == kind || change.after.kind == kind;
    };
    const auto is_leaf = [](const FileState& state) {
      return state.exists() && state.kind != FileState::Kind::folder;
    };
    if (!change.uncopied_folder.empty()) {
      if (!is_cache(change.path)) folders.insert(change.uncopied_folder);
    } else if (either_is(FileState::Kind::unstored_folder)) {
      if (!is_cache(change.path)) folders.insert(change.path.text);
    } else if (is_leaf(change.before) || is_leaf(change.after)) {
      if (!is_undone || change.is_pending) ++summary.files;
    }
  }
  summary.uncopied_folders.assign(folders.begin(), folders.end());
  return summary;
}

bool UndoManager::was_in_any_action(std::int64_t time) {
  if (was_in_action(time)) return true;
  try {
    return path_exists(folder_ / UndoStore::kFileName) && store().was_in_command(time);
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> UndoManager::take_notes(const std::string& session) {
  try {
    if (path_exists(folder_ / UndoStore::kFileName)) return store().take_notes(session);
  } catch (const Error& error) {
    warn_once(fmt::format("Changes can't be undone. {}", error.what()));
  }
  return {};
}

}  // namespace tenon
