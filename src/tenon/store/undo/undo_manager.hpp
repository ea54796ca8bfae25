// Undo keeps an index with the last known state of every path. It attributes each difference
// between the workspace and the index to a task or to the user, by when the difference appeared:
//
// - Before an action, it updates the index. Differences belong to the user, unless they are in the
//   scope of another process's running action. Then it stores the action as open.
// - After the action, it updates the index again. Differences belong to the action's task.
// - A watch misses some writes, so a task that relied on it ends with a full scan. A change that is
//   found this late belongs to the task only if the file's time is within one of its actions.
// - If tenon is killed, the action stays open and the next process records it. The time of the
//   liveness file says when the commands ended, and later changes belong to the user. If that time
//   is unknown, all changes belong to the task.
//
// A path that both the task and the user changed, or may have, is `shared`. Undo does not touch it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tenon/core/event.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/store/undo/indexer.hpp"
#include "tenon/store/undo/restore.hpp"

namespace tenon {

/// Records what tasks change in one workspace, and undoes it. It uses an action's effects, so it
/// covers any tool. Borrows its arguments. Not thread-safe, but processes may share a workspace.
class UndoManager final : public UndoHistory {
 public:
  /// `folder` is this workspace's part of `state`. Nothing is opened until it is needed.
  UndoManager(const Workspace& workspace, const RewriteLog& rewrites, fs::path folder,
              const fs::path& state, EventSink emit);
  UndoManager(const UndoManager&) = delete;
  UndoManager& operator=(const UndoManager&) = delete;
  ~UndoManager() override;

  /// All changes that are recorded while this object exists are undone together.
  class Task {
   public:
    /// `stop` ends the destructor's wait for another process.
    Task(UndoManager& manager, TaskLabel label, std::stop_token stop);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

   private:
    UndoManager& manager_;
    std::stop_token stop_;
  };

  /// Returns true if commands can be undone, and warns about what can't. Throws Interrupted.
  bool covers_commands(const std::stop_token& stop);

  /// Starts to record what an action changes. If it returns true, call `end_action` once the action
  /// has ended, even if it failed. Actions may nest. Throws Error or Interrupted.
  bool begin_action(const std::vector<Effect>& effects, const std::stop_token& stop);
  /// `stop` ends only the wait for another process.
  void end_action(const std::stop_token& stop);

  /// Returns the liveness file, or -1. The sandbox's supervisor keeps it open until all commands
  /// have ended, even if this process is killed, and then sets its time.
  int liveness_fd() const { return liveness_fd_.get(); }

  /// Returns and removes the notes for a session's model.
  std::vector<std::string> take_notes(const std::string& session);

  std::optional<UndoReport> undo(const std::stop_token& stop) override {
    return apply(Direction::undo, stop);
  }
  std::optional<UndoReport> redo(const std::stop_token& stop) override {
    return apply(Direction::redo, stop);
  }
  std::optional<std::string> diff(const DiffSink& print, const std::stop_token& stop) override;
  std::size_t files_changed() override;

 private:
  UndoStore& store();
  ChangeDetector& detector();
  Indexer indexer();
  void transact(const std::stop_token& stop, Durability durability,
                const std::function<void()>& work);
  void warn_once(const std::string& message);
  std::vector<InsidePath> scopes_of(const std::vector<Effect>& effects);
  bool open_action(const std::vector<InsidePath>& scopes, const std::stop_token& stop);
  bool record_outside_changes(const std::vector<InsidePath>& scopes, const std::stop_token& stop);
  void end_task(const std::stop_token& stop);
  void record_changes(const InsidePath& scope, const Indexer::Author& author,
                      const std::stop_token& stop);

  /// Records the actions of killed processes, and returns the actions that are still running.
  std::vector<OpenAction> record_abandoned_actions(const std::stop_token& stop);
  void remove_stale_liveness_files();
  void wait_for_orphaned_commands(const std::stop_token& stop);
  enum class Direction { undo, redo };
  std::optional<UndoReport> apply(Direction direction, const std::stop_token& stop);

  const Workspace& workspace_;
  const RewriteLog& rewrites_;
  fs::path folder_;
  fs::path state_;
  EventSink emit_;
  std::optional<UndoStore> store_;
  std::optional<ChangeDetector> detector_;
  std::string owner_ = random_hex(12);
  Fd liveness_fd_;
  bool has_open_action_ = false;
  TaskLabel label_;
  int action_depth_ = 0;   ///< Above 1 while a call runs inside another.
  std::int64_t task_ = 0;  ///< 0 until the task does something.
  /// When each of the task's actions began and ended, in nanoseconds since 1970.
  std::vector<std::pair<std::int64_t, std::int64_t>> action_times_;
  std::set<std::string> warned_;
  std::set<std::string> large_files_;  ///< Those that were already reported.
};

}  // namespace tenon
