#pragma once

#include "tenon/store/undo/restore.hpp"
#include "tenon/store/undo/undo_manager.hpp"

namespace tenon {

/// A task's changes in one folder, turned so that each goes from `before` to `after`.
struct UndoWork {
  StoredTask task;
  std::vector<Change> changes;
  std::map<std::string, std::string> excluded = {};  ///< By path, with the reason.
  std::vector<Change> ready = {};                    ///< Those that can be made now.
  std::string kept_reason =
      {};  ///< That of the excluded paths which a later undo must not return to.

  bool is_only_caches() const;
  /// Whether it only reverts what file tools wrote.
  bool is_plain() const;
};

/// Reverts a task's changes in one folder. A path that is not restored stays pending: the next undo
/// returns to it as soon as it can be restored. Paths in plans, reports and arguments start with
/// the prefix. Borrows its arguments. Members throw Error or Interrupted. Not thread-safe.
class FolderUndoer {
 public:
  FolderUndoer(const Workspace& workspace, UndoManager& manager, const RewriteLog& rewrites,
               std::string prefix)
      : workspace_(workspace), manager_(manager), rewrites_(rewrites), prefix_(std::move(prefix)) {}

  /// The members below need a store.
  bool has_store() const { return path_exists(manager_.folder() / UndoStore::kFileName); }
  Fd lock_for_restoring(const std::stop_token& stop);

  /// Returns nothing for a task that was undone, unless a pending file can be restored now.
  std::optional<UndoWork> undo_work(const StoredTask& task, bool can_ask);
  UndoWork redo_work(const StoredTask& task);
  void add_to_plan(UndoPlan& plan, const UndoWork& work) const;
  /// Leaves these paths alone, and those that programs now have open.
  void keep(UndoWork& work, const std::vector<std::string>& paths, const std::string& reason) const;
  UndoReport apply(const UndoWork& work, bool is_undo, const std::stop_token& stop);

  /// Of the task with that label, unless it is undone. These two need no store, and use no prefix.
  std::vector<Change> changes_of(const std::string& label);
  /// Reverts some changes of the task that is running, as one more action of it. Returns their
  /// paths.
  std::vector<std::string> revert_within_task(const std::string& label,
                                              const std::function<bool(const Change&)>& is_chosen,
                                              const std::stop_token& stop);

  /// Whether the path exists, or a task has changed it.
  bool knows(const std::string& path);
  /// Adds the paths that an undo of the task would restore, without caches.
  void add_changes_to(UndoableTask& listed, const StoredTask& task);
  /// Returns false if the task has nothing to show.
  bool print_diff(const StoredTask& task, std::string_view encoding, const DiffSink& print,
                  const std::stop_token& stop);

  // As in UndoHistory.
  std::vector<ReplacedPath> replaced();
  UndoReport recover(const std::string& path, std::size_t version,
                     const std::function<bool(const std::string&)>& confirm,
                     const std::stop_token& stop);
  TaskChanges latest_changes();

 private:
  ReplacedFiles replaced_files() { return {manager_.store(), manager_.folder()}; }
  /// Returns nothing if the name belongs to another folder.
  std::optional<InsidePath> path_named(const std::string& name) const;
  Change with_prefix(Change change) const;
  void find_ready(UndoWork& work) const;
  UndoReport report_of(const UndoWork& work, const RestoreResult& result) const;
  void record_result(const UndoWork& work, const RestoreResult& result, bool is_undo);

  const Workspace& workspace_;
  UndoManager& manager_;
  const RewriteLog& rewrites_;
  std::string prefix_;
};

}  // namespace tenon
