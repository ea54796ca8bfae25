// The members of UndoManager that record what a killed process left unrecorded.

#include "tenon/os/replace_file.hpp"
#include "tenon/store/undo/replaced_files.hpp"
#include "tenon/store/undo/undo_manager.hpp"

namespace tenon {

/// `ended` is the time of its liveness file.
void UndoManager::record_abandoned(const OpenAction& action, std::int64_t ended,
                                   const std::vector<OpenAction>& all,
                                   const std::stop_token& stop) {
  const bool end_is_known = ended > action.started;
  if (!end_is_known) ended = system_time_now();
  const auto author = [&](const Change& change, std::int64_t time) -> Authorship {
    if (!end_is_known)
      warn_once(
          "A call was interrupted at an unknown time, so all changes since it began are attributed "
          "to its task. `tenon diff` shows them.");
    if (!end_is_known || time <= ended) return attribute(change.path, all);
    std::vector<OpenAction> others = all;
    std::erase_if(others, [&](const OpenAction& other) { return other.owner == action.owner; });
    Authorship later = attribute(change.path, others);
    // The later change to an old file may hide one by the command.
    if (change.before.exists()) later.tasks.emplace_back(action.task, Origin::command);
    later.shared = change.before.exists();
    return later;
  };
  const bool is_command = action.scope.text == ".";
  if (!is_command) remove_leftovers(workspace_, action.scope.parent(), action.started);
  record_changes(action.scope, author, stop);
  store().set_end(action.task, ended);
  if (!is_command) return;
  store().add_command_time(action.started, ended);
  record_uncopied(action.task, Inventory(workspace_, store().uncopied_folders(), false, stop),
                  [&](std::int64_t time) { return action.started <= time && time <= ended; });
}

std::vector<OpenAction> UndoManager::record_abandoned_actions(const std::stop_token& stop) {
  std::vector<OpenAction> running;
  std::set<std::string> recorded;
  const std::vector<OpenAction> actions = store().open_actions();
  if (actions.empty()) remove_stale_files();
  for (const OpenAction& action : actions) {
    const fs::path liveness_file = folder_ / "running" / action.owner;
    const bool was_there = fs::exists(liveness_file);
    const std::optional<Fd> lock = action.owner == owner_ ? std::nullopt : try_lock(liveness_file);
    if (!lock) {
      running.push_back(action);
      continue;
    }
    record_abandoned(action, was_there ? nanoseconds(status_of(lock->get()).modified) : 0, actions,
                     stop);
    recorded.insert(action.owner);
  }
  for (const std::string& owner : recorded) store().close_actions(owner);
  return running;
}

/// Of processes that have exited, and of an undo that was killed.
void UndoManager::remove_stale_files() {
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder_ / "running", gone)) {
    if (entry.path().filename() != owner_ && try_lock(entry.path())) try_remove(entry.path());
  }
  ReplacedFiles(store(), folder_).clean_up_after_kill(workspace_);
  for (const StoredTask& task : store().partial_tasks()) {
    std::set<std::string> folders;
    for (const Change& change : store().changes(task.id)) folders.insert(change.path.parent().text);
    for (const std::string& folder : folders) remove_leftovers(workspace_, {folder}, task.restored);
  }
}

bool UndoManager::settle(const std::stop_token& stop) {
  const Deadline deadline = Clock::now() + std::chrono::seconds(3);  // For a supervisor to exit.
  for (const OpenAction& action : store().open_actions()) {
    const fs::path liveness_file = folder_ / "running" / action.owner;
    while (fs::exists(liveness_file) && !try_lock(liveness_file) && Clock::now() < deadline)
      sleep_for(std::chrono::milliseconds(10), stop);
  }
  bool is_idle = false;
  transact(stop, Durability::on_disk, [&] { is_idle = record_abandoned_actions(stop).empty(); });
  return is_idle;
}

}  // namespace tenon
