#pragma once

#include "tenon/store/undo/restore.hpp"
#include "tenon/store/undo/undo_manager.hpp"

namespace tenon {

/// Chooses a recorded task, asks if needed, and reverts it. A path that is not restored stays
/// pending: the next undo returns to it as soon as it can be restored. Borrows its arguments.
class Undoer final : public UndoHistory {
 public:
  Undoer(const Workspace& workspace, UndoManager& manager, const RewriteLog& rewrites)
      : workspace_(workspace), manager_(manager), rewrites_(rewrites) {}

  std::optional<UndoReport> undo(const UndoRequest& request, const std::stop_token& stop) override;
  std::optional<UndoReport> redo(const std::string& session, const std::stop_token& stop) override;
  std::optional<std::string> diff(const std::string& session, const DiffSink& print,
                                  const std::stop_token& stop) override;
  std::vector<UndoableTask> tasks(const std::stop_token& stop) override;
  std::vector<ReplacedPath> replaced() override;
  UndoReport recover(const std::string& path, std::size_t version,
                     const std::function<bool(const std::string&)>& confirm,
                     const std::stop_token& stop) override;
  TaskChanges latest_changes() override { return manager_.latest_changes(); }

 private:
  /// A task's changes, turned so that each goes from `before` to `after`.
  struct Work {
    StoredTask task;
    std::vector<Change> changes;
    std::map<std::string, std::string> excluded = {};  ///< By path, with the reason.
    std::vector<Change> ready = {};                    ///< Those that can be made now.

    void keep(const std::vector<std::string>& paths);
  };

  bool has_store() const { return path_exists(manager_.folder() / UndoStore::kFileName); }
  ReplacedFiles replaced_files() { return {manager_.store(), manager_.folder()}; }
  Fd lock_for_restoring(const std::stop_token& stop);
  std::optional<Work> undo_work(const StoredTask& task, bool can_ask);
  void find_ready(Work& work) const;
  UndoPlan plan_for(const Work& work, const std::string& session) const;
  void require_known(const std::string& path);
  std::optional<UndoReport> confirm_and_undo(Work& work, const UndoRequest& request,
                                             const std::stop_token& stop);
  UndoReport apply(const Work& work, bool is_undo, const std::stop_token& stop);
  void record_result(const Work& work, const RestoreResult& result, bool is_undo);

  const Workspace& workspace_;
  UndoManager& manager_;
  const RewriteLog& rewrites_;
};

}  // namespace tenon
