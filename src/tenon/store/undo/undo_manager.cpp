#include "tenon/store/undo/undo_manager.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/undo/change_diff.hpp"

namespace tenon {
namespace {

constexpr const char* kStoreName = "undo.sqlite";

std::string first_few(const std::vector<std::string>& items, std::size_t count) {
  const auto shown = std::span(items).first(std::min(count, items.size()));
  return fmt::format(
      "{}{}", join(shown, "; "),
      items.size() > count ? fmt::format("; and {} more", items.size() - count) : "");
}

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

std::string note_for_model(bool is_undo, const UndoReport& report) {
  std::string note =
      fmt::format("(The user {} the changes of the task \"{}\": {}.", is_undo ? "undid" : "redid",
                  abbreviate(report.goal, 200), first_few(report.restored, 20));
  if (!report.skipped.empty()) note += " Not changed: " + first_few(report.skipped, 10) + ".";
  return make_valid_utf8(note + " Read files again before you rely on them.)");
}

}  // namespace

UndoManager::UndoManager(const Workspace& workspace, const RewriteLog& rewrites, fs::path folder,
                         const fs::path& state, EventSink emit)
    : workspace_(workspace),
      rewrites_(rewrites),
      folder_(std::move(folder)),
      emit_(std::move(emit)) {
  std::error_code ignored;
  state_ = fs::weakly_canonical(state, ignored);
}

UndoManager::~UndoManager() {
  if (liveness_fd_ && !has_open_action_) try_remove(folder_ / "running" / owner_);
}

UndoStore& UndoManager::store() {
  try {
    return store_ ? *store_ : store_.emplace(folder_ / kStoreName);
  } catch (const std::system_error& error) {
    throw task_error(ErrorKind::storage, "The undo store can't be used. {}.", error.what());
  }
}

ChangeDetector& UndoManager::detector() {
  return detector_ ? *detector_ : detector_.emplace(workspace_, store(), state_);
}

Indexer UndoManager::indexer() {
  const auto by_file_time = [this](const Change&, std::int64_t time) {
    const bool was_in_action = std::ranges::any_of(
        action_times_, [&](auto& action) { return action.first <= time && time <= action.second; });
    return Indexer::Authorship{was_in_action ? task_ : 0};
  };
  return {workspace_, store(), detector(), emit_, by_file_time};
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
    : manager_(manager), stop_(std::move(stop)) {
  label.goal = abbreviate(label.goal, 1000);
  manager.label_ = std::move(label);
  manager.task_ = 0;
  manager.action_times_.clear();
  if (manager.detector_) manager.detector_->request_full_scan();
}

UndoManager::Task::~Task() {
  try {
    manager_.end_task(stop_);
  } catch (const std::exception&) {  // The next task scans and prunes too.
  }
}

void UndoManager::end_task(const std::stop_token& stop) {
  if (task_ == 0) return;
  transact(stop, Durability::on_disk, [this] {
    if (detector().was_incremental()) {
      detector().request_full_scan();
      record_outside_changes({{"."}}, {});
    }
    store().prune();
  });
}

bool UndoManager::covers_commands(const std::stop_token& stop) {
  try {
    Scan scan = detector().scan({"."}, Coverage::everything, stop);
    std::erase_if(scan.large_files, [&](auto& path) { return !large_files_.insert(path).second; });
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
  if (scopes.empty() || !open_action(scopes, stop)) return false;
  ++action_depth_;
  return true;
}

bool UndoManager::open_action(const std::vector<InsidePath>& scopes, const std::stop_token& stop) {
  try {
    store();
  } catch (const Error& error) {
    warn_once(fmt::format("Changes can't be undone. {}", error.what()));
    return false;
  }
  bool covered = true;
  transact(stop, Durability::on_disk, [&] {
    if (!liveness_fd_) liveness_fd_ = try_lock(folder_ / "running" / owner_).value();
    covered = record_outside_changes(scopes, stop);
    if (!covered) return;
    if (!store().is_open_task(task_)) task_ = store().add_task(label_);
    // Use the file system's own clock, because this time is compared with the times of files.
    set_time_to_now(liveness_fd_.get());
    const std::int64_t now = nanoseconds(status_of(liveness_fd_.get()).modified);
    for (const InsidePath& scope : scopes) store().open_action({owner_, task_, scope, now});
    if (action_depth_ == 0) action_times_.emplace_back(now, INT64_MAX);
  });
  if (!covered) warn_once(too_large_warning());
  has_open_action_ = covered || action_depth_ > 0;
  return covered;
}

/// Records changes made outside this process's actions. Returns false if a scope is too large.
bool UndoManager::record_outside_changes(const std::vector<InsidePath>& scopes,
                                         const std::stop_token& stop) {
  const std::vector<OpenAction> others = record_abandoned_actions(stop);
  const auto author = [&](const Change& change, std::int64_t) {
    const auto other =
        std::ranges::find_if(others, [&](auto& open) { return change.path.is_within(open.scope); });
    return Indexer::Authorship{other == others.end() ? 0 : other->task};
  };
  return std::ranges::all_of(scopes, [&](auto& scope) {
    return indexer().refresh(scope, author, Coverage::everything, stop);
  });
}

void UndoManager::record_changes(const InsidePath& scope, const Indexer::Author& author,
                                 const std::stop_token& stop) {
  if (indexer().refresh(scope, author, Coverage::everything, stop)) return;
  indexer().refresh(scope, author, Coverage::indexed, stop);
  warn_once("A command made the workspace too large for undo. Undo will not remove its new files.");
}

void UndoManager::end_action(const std::stop_token& stop) {
  if (--action_depth_ > 0) return;  // The outermost action records the nested ones.
  action_times_.back().second =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  try {
    // If this transaction is lost, the action is later recorded as an abandoned one.
    transact(stop, Durability::relaxed, [&] {
      for (const OpenAction& action : store().open_actions()) {  // Also one that failed to close.
        if (action.owner != owner_) continue;
        const auto author = [&](const Change& change, std::int64_t time) {
          const bool is_users = detector().is_watching() && is_older_than(action, change, time);
          return Indexer::Authorship{is_users ? 0 : action.task};
        };
        record_changes(action.scope, author, {});
      }
      store().close_actions(owner_);
    });
    has_open_action_ = false;
  } catch (const Interrupted&) {  // The call keeps its own result.
  } catch (const Error& error) {
    warn_once(fmt::format("What this call changed could not be recorded yet. {}", error.what()));
  }
}

std::vector<OpenAction> UndoManager::record_abandoned_actions(const std::stop_token& stop) {
  std::vector<OpenAction> running;
  std::set<std::string> recorded;
  const std::vector<OpenAction> actions = store().open_actions();
  if (actions.empty()) remove_stale_liveness_files();
  for (const OpenAction& action : actions) {
    const fs::path liveness_file = folder_ / "running" / action.owner;
    const bool was_there = fs::exists(liveness_file);
    const std::optional<Fd> lock = action.owner == owner_ ? std::nullopt : try_lock(liveness_file);
    if (!lock) {
      running.push_back(action);
      continue;
    }
    const std::int64_t ended = was_there ? nanoseconds(status_of(lock->get()).modified) : 0;
    const bool end_is_known = ended > action.started;
    const auto author = [&](const Change& change, std::int64_t time) -> Indexer::Authorship {
      if (!end_is_known) {
        warn_once(
            "A call was interrupted at an unknown time, so all changes since it began are "
            "attributed to its task. `tenon diff` shows them.");
      }
      if (!end_is_known || time <= ended) return {action.task};
      // The later change to an old file may hide one by the command.
      return {change.before.exists() ? action.task : 0, true};
    };
    record_changes(action.scope, author, stop);
    recorded.insert(action.owner);
  }
  for (const std::string& owner : recorded) store().close_actions(owner);
  return running;
}

void UndoManager::remove_stale_liveness_files() {
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder_ / "running", gone)) {
    if (entry.path().filename() != owner_ && try_lock(entry.path())) try_remove(entry.path());
  }
}

std::size_t UndoManager::files_changed() {
  if (task_ == 0) return 0;
  const auto is_file = [](const FileState& state) {
    return state.exists() && state.kind != FileState::Kind::folder &&
           state.kind != FileState::Kind::unstored_folder;
  };
  return static_cast<std::size_t>(std::ranges::count_if(
      store().changes(task_),
      [&](const Change& change) { return is_file(change.before) || is_file(change.after); }));
}

std::vector<std::string> UndoManager::take_notes(const std::string& session) {
  try {
    if (path_exists(folder_ / kStoreName)) return store().take_notes(session);
  } catch (const Error& error) {
    warn_once(fmt::format("Changes can't be undone. {}", error.what()));
  }
  return {};
}

std::optional<UndoReport> UndoManager::apply(Direction direction, const std::stop_token& stop) {
  using Status = StoredTask::Status;
  const bool is_undo = direction == Direction::undo;
  const std::optional<Fd> lock = try_lock(folder_ / "undoing");
  if (!lock)
    throw Error(ErrorKind::storage, "Another undo or redo is running. Wait for it to finish.");
  wait_for_orphaned_commands(stop);
  std::optional<StoredTask> task;
  transact(stop, Durability::on_disk, [&] {
    if (!record_abandoned_actions(stop).empty()) {
      throw Error(ErrorKind::storage,
                  "A task is changing this workspace right now. Wait for it to finish.");
    }
    task = is_undo ? store().task_to_undo() : store().task_to_redo();
    if (task) store().set_status(task->id, Status::partial);
  });
  if (!task) return std::nullopt;

  UndoReport report;
  transact(stop, Durability::on_disk, [&] {
    std::vector<Change> changes = store().changes(task->id);
    for (Change& change : changes) {
      if (is_undo) std::swap(change.before, change.after);
    }
    report = restore(workspace_, store(), rewrites_, changes, task->status == Status::partial);
    report.goal = task->goal;
    if (!report.failed) store().set_status(task->id, is_undo ? Status::undone : Status::applied);
    store().add_note(task->session, note_for_model(is_undo, report));
  });
  return report;
}

void UndoManager::wait_for_orphaned_commands(const std::stop_token& stop) {
  const Deadline deadline = Clock::now() + std::chrono::seconds(3);
  for (const OpenAction& action : store().open_actions()) {
    const fs::path liveness_file = folder_ / "running" / action.owner;
    while (fs::exists(liveness_file) && !try_lock(liveness_file) && Clock::now() < deadline) {
      sleep_for(std::chrono::milliseconds(10), stop);
    }
  }
}

std::optional<std::string> UndoManager::diff(const DiffSink& print, const std::stop_token& stop) {
  wait_for_orphaned_commands(stop);
  transact(stop, Durability::on_disk, [&] { record_abandoned_actions(stop); });
  const std::optional<StoredTask> task = store().task_to_undo();
  if (!task) return std::nullopt;
  for (const Change& change : store().changes(task->id)) {
    throw_if_stopped(stop);
    print(change_diff(store(), change));
  }
  return task->goal;
}

}  // namespace tenon
