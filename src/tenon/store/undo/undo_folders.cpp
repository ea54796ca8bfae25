#include "tenon/store/undo/undo_folders.hpp"

#include <algorithm>

#include "tenon/os/sha256.hpp"
#include "tenon/store/workspace_folder.hpp"

namespace tenon {

UndoFolders::UndoFolders(std::shared_ptr<const Workspace> workspace, fs::path state,
                         std::vector<fs::path> own_folders, const RewriteLog& rewrites,
                         EventSink emit)
    : state_(std::move(state)),
      own_folders_(std::move(own_folders)),
      rewrites_(rewrites),
      emit_(std::move(emit)) {
  folders_.emplace_back(std::move(workspace), state_, own_folders_, rewrites_, emit_, "");
  own_folders_.push_back(folders_.front().tree.root());  // An added folder may contain it.
}

fs::path UndoFolders::state_of(const fs::path& root) const {
  return state_ / kAddedFoldersName / sha256(root.native()).substr(0, 16);
}

UndoFolder& UndoFolders::open(const fs::path& root) {
  return folders_.emplace_back(std::make_shared<Workspace>(root), state_of(root), own_folders_,
                               rewrites_, emit_, (root / "").string());
}

const Workspace& UndoFolders::add(const fs::path& root) {
  follow_workspace(state_of(root), root);
  return open(root).tree;
}

std::list<UndoFolder>& UndoFolders::all() {
  for (const fs::path& state : newest_first(state_ / kAddedFoldersName)) {
    const auto is_open = [&](const UndoFolder& folder) { return folder.manager.folder() == state; };
    if (std::ranges::any_of(folders_, is_open)) continue;
    const auto [root, status] = locate_workspace(state);
    if (status == WorkspaceLocation::Status::present && state_of(root) == state)
      open(root).is_recording = false;
  }
  return folders_;
}

std::vector<fs::path> UndoFolders::missing_from(const std::string& label) const {
  std::vector<fs::path> roots;
  for (const fs::path& state : newest_first(state_ / kAddedFoldersName)) {
    const auto is_open = [&](const UndoFolder& folder) { return folder.manager.folder() == state; };
    if (std::ranges::any_of(folders_, is_open) || !path_exists(state / UndoStore::kFileName))
      continue;
    if (std::ranges::count(UndoStore(state / UndoStore::kFileName).tasks_to_undo(""), label,
                           &StoredTask::label) > 0)
      roots.push_back(locate_workspace(state).path);
  }
  return roots;
}

std::list<UndoManager::Task> UndoFolders::begin_task(TaskLabel label, const std::stop_token& stop) {
  if (label.id.empty()) label.id = random_hex(12);
  std::list<UndoManager::Task> parts;
  for (UndoFolder& folder : folders_) {
    if (folder.is_recording) parts.emplace_back(folder.manager, label, stop);
  }
  return parts;
}

std::function<void()> UndoFolders::begin_action(
    const std::function<std::vector<Effect>(const Workspace&)>& effects_in,
    const std::stop_token& stop) {
  std::vector<UndoManager*> begun;
  const auto end = [stop](const std::vector<UndoManager*>& managers) {
    for (UndoManager* manager : managers) manager->end_action(stop);
  };
  try {
    for (UndoFolder& folder : folders_) {
      if (folder.is_recording && folder.manager.begin_action(effects_in(folder.tree), stop))
        begun.push_back(&folder.manager);
    }
  } catch (...) {
    end(begun);
    throw;
  }
  if (begun.empty()) return {};
  return [end, begun] { end(begun); };
}

void UndoFolders::finish_task() noexcept {
  for (UndoFolder& folder : folders_) folder.manager.finish_task();
}

bool UndoFolders::covers_commands(const std::stop_token& stop) {
  return std::ranges::all_of(folders_, [&](UndoFolder& folder) {
    return !folder.is_recording || folder.manager.covers_commands(stop);
  });
}

bool UndoFolders::was_in_action(std::int64_t time) {
  return std::ranges::any_of(
      folders_, [&](UndoFolder& folder) { return folder.manager.was_in_any_action(time); });
}

std::vector<std::string> UndoFolders::take_notes(const std::string& session) {
  std::vector<std::string> notes;
  for (UndoFolder& folder : all())
    std::ranges::move(folder.manager.take_notes(session), std::back_inserter(notes));
  return notes;
}

void UndoFolders::hand_over(const std::string& session, const std::string& copy, bool with_notes) {
  for (UndoFolder& folder : all()) {
    if (!folder.undoer.has_store()) continue;
    try {
      folder.manager.transact({}, Durability::on_disk,
                              [&] { folder.manager.store().hand_over(session, copy, with_notes); });
    } catch (const Error& error) {
      emit_(warning(std::string("Undo counts the earlier tasks as another session's. ") +
                    error.what()));
    }
  }
}

}  // namespace tenon
