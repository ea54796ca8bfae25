#pragma once

#include <list>

#include "tenon/store/undo/folder_undoer.hpp"

namespace tenon {

/// The folder in a workspace's state that has one store for each folder that was ever added.
inline constexpr const char* kAddedFoldersName = "added";

/// A folder with its own undo store.
struct UndoFolder {
  /// `prefix` goes before each path that is shown.
  UndoFolder(std::shared_ptr<const Workspace> opened, fs::path state,
             const std::vector<fs::path>& excluded, const RewriteLog& rewrites,
             const EventSink& emit, std::string prefix)
      : shared_tree(std::move(opened)),
        manager(tree, std::move(state), excluded, emit),
        undoer(tree, manager, rewrites, std::move(prefix)) {}

  const std::shared_ptr<const Workspace> shared_tree;
  const Workspace& tree = *shared_tree;
  UndoManager manager;
  FolderUndoer undoer;
  bool is_recording = true;  ///< False for a folder that only earlier runs had added.
};

/// Records a task's changes in the workspace and in the added folders. The parts of one task have
/// the same label in each store. Borrows the log. Not thread-safe.
class UndoFolders {
 public:
  UndoFolders(std::shared_ptr<const Workspace> workspace, fs::path state,
              std::vector<fs::path> own_folders, const RewriteLog& rewrites, EventSink emit);

  UndoFolder& workspace() { return folders_.front(); }
  /// `root` has no link in it, and lies in no other folder. Throws Error.
  const Workspace& add(const fs::path& root);
  /// The workspace first. It includes the folders that earlier runs had added, if they still exist.
  std::list<UndoFolder>& all();

  /// The added folders that are missing now, and have changes of the task with that label.
  std::vector<fs::path> missing_from(const std::string& label) const;

  /// All changes that are recorded while the result exists are undone together.
  [[nodiscard]] std::list<UndoManager::Task> begin_task(TaskLabel label,
                                                        const std::stop_token& stop);

  /// `effects_in` gives an action's effects on one folder, with paths from its root. Returns what
  /// to call once the action has ended, or nothing.
  std::function<void()> begin_action(
      const std::function<std::vector<Effect>(const Workspace&)>& effects_in,
      const std::stop_token& stop);

  // As in UndoManager, for all folders together.
  void finish_task() noexcept;
  bool covers_commands(const std::stop_token& stop);
  bool was_in_action(std::int64_t time);
  std::vector<std::string> take_notes(const std::string& session);
  /// As in UndoStore. A failure is a warning.
  void hand_over(const std::string& session, const std::string& copy, bool with_notes);

 private:
  UndoFolder& open(const fs::path& root);
  fs::path state_of(const fs::path& root) const;

  fs::path state_;
  std::vector<fs::path> own_folders_;
  const RewriteLog& rewrites_;
  EventSink emit_;
  std::list<UndoFolder> folders_;
};

}  // namespace tenon
