// The members of FolderUndoer that work on a task while it runs.

#include <algorithm>

#include "tenon/core/scope_exit.hpp"
#include "tenon/store/undo/folder_undoer.hpp"

namespace tenon {

std::vector<Change> FolderUndoer::changes_of(const std::string& label) {
  if (!has_store()) return {};
  for (const StoredTask& task : manager_.store().tasks_to_undo("")) {
    if (task.label == label && !task.is_retry()) return manager_.store().changes(task.id);
  }
  return {};
}

std::vector<std::string> FolderUndoer::revert_within_task(
    const std::string& label, const std::function<bool(const Change&)>& is_chosen,
    const std::stop_token& stop) {
  std::vector<Change> changes = changes_of(label);
  std::set<std::string> chosen;
  std::set<std::string> folders;
  for (const Change& change : changes) {
    if (!is_chosen(change)) continue;
    chosen.insert(change.path.text);
    for (InsidePath above = change.path; change.before.exists() && above.text != ".";
         above = above.parent())
      folders.insert(above.parent().text);
  }
  if (chosen.empty() || !manager_.begin_action({{Effect::Kind::write, "."}}, stop)) return {};
  std::erase_if(changes, [&](const Change& change) {
    return !chosen.contains(change.path.text) && !folders.contains(change.path.text);
  });
  const ScopeExit end_action([this] { manager_.end_action({}); });
  ReplacedFiles replaced = replaced_files();
  manager_.transact(stop, Durability::on_disk, [&] {
    for (Change& change : changes) {
      std::swap(change.before, change.after);
      if (change.before.kind == FileState::Kind::file)
        replaced.announce(change.path, change.before);
    }
  });
  std::vector<std::string> paths;
  manager_.transact(stop, Durability::on_disk, [&] {
    const RestoreResult result =
        restore({workspace_, manager_.store(), replaced, rewrites_, {}, false, 0}, changes);
    std::ranges::set_intersection(result.restored, chosen, std::back_inserter(paths));
  });
  return paths;
}

}  // namespace tenon
