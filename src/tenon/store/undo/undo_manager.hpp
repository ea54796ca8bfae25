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
// - A command first waits a little for another session's. If they still overlap, both tasks get the
//   changes, marked as uncertain (attribution.hpp).
// - What changed in folders that have no copy is found once, at the task's end (uncopied.hpp).
//
// A path that both the task and the user changed, or may have, is `shared`. Undo does not touch it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tenon/core/event.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/core/undo_history.hpp"
#include "tenon/store/undo/indexer.hpp"
#include "tenon/store/undo/uncopied.hpp"

namespace tenon {

/// Records what tasks change in one workspace; Undoer reverts it. It uses an action's effects, so
/// it covers any tool. Borrows the workspace. Not thread-safe, but processes may share a workspace.
class UndoManager {
 public:
  static constexpr std::chrono::seconds kMaxOverlapWait{5};

  /// `folder` is this workspace's part of the state. Nothing is opened until it is needed.
  UndoManager(const Workspace& workspace, fs::path folder, const std::vector<fs::path>& own_folders,
              EventSink emit);
  UndoManager(const UndoManager&) = delete;
  UndoManager& operator=(const UndoManager&) = delete;
  ~UndoManager();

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
  };

  /// Records the rest of the task's changes, and warns of those that have no copy. The Task's
  /// destructor does this if nothing has before.
  void finish_task() noexcept;

  /// Scans for what the watch has missed. Throws Error or Interrupted.
  void record_late_changes(const std::stop_token& stop);
  /// The existing paths that have changed between the task's actions, since the last call.
  std::set<std::string> take_outside_changes() { return std::exchange(outside_changes_, {}); }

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

  TaskChanges latest_changes();
  /// Whether any task's action was running at that time, in nanoseconds since 1970.
  bool was_in_any_action(std::int64_t time);

  // For Undoer. These throw Error or Interrupted.
  const fs::path& folder() const { return folder_; }
  UndoStore& store();
  void transact(const std::stop_token& stop, Durability durability,
                const std::function<void()>& work);
  /// Records what killed processes left unrecorded. Returns false if an action is still running.
  bool settle(const std::stop_token& stop);
  /// By the file system's clock, which may lag behind the system's.
  std::int64_t file_time_now();
  /// Without this, a file that the user saves just after an action may get a time inside it.
  void advance_file_clock();

 private:
  ChangeDetector& detector();
  Indexer indexer();
  void warn_once(const std::string& message);
  std::vector<InsidePath> scopes_of(const std::vector<Effect>& effects);
  bool open_action(const std::vector<InsidePath>& scopes, const std::string& command,
                   const std::stop_token& stop);
  bool was_in_action(std::int64_t time) const;
  void scan_everything(const std::stop_token& stop);
  void add_action(const std::vector<InsidePath>& scopes, const std::string& command,
                  const std::stop_token& stop);
  bool must_wait_for(const std::vector<OpenAction>& running);
  bool record_outside_changes(const std::vector<InsidePath>& scopes,
                              const std::vector<OpenAction>& running, const std::stop_token& stop);
  void record_changes(const InsidePath& scope, const Indexer::Author& author,
                      const std::stop_token& stop);
  void record_uncopied(std::int64_t task, const Inventory& inventory,
                       const std::function<bool(std::int64_t)>& counts);
  /// Records the actions of killed processes, and returns the actions that are still running.
  std::vector<OpenAction> record_abandoned_actions(const std::stop_token& stop);
  void record_abandoned(const OpenAction& action, std::int64_t ended,
                        const std::vector<OpenAction>& all, const std::stop_token& stop);
  void remove_stale_files();

  const Workspace& workspace_;

  fs::path folder_;
  std::vector<InsidePath> own_folders_;
  EventSink emit_;
  std::optional<UndoStore> store_;
  std::optional<ChangeDetector> detector_;
  std::string owner_ = random_hex(12);
  Fd liveness_fd_;
  bool has_open_action_ = false;
  TaskLabel label_;
  std::optional<std::stop_token> task_stop_;  ///< Set until the task is finished.
  std::optional<Inventory> inventory_;        ///< From before the task's first command.
  int action_depth_ = 0;                      ///< Above 1 while a call runs inside another.
  std::int64_t task_ = 0;                     ///< 0 until the task does something.
  /// When each of the task's actions began and ended, in nanoseconds since 1970.
  std::vector<std::pair<std::int64_t, std::int64_t>> action_times_;
  std::set<std::string> outside_changes_;
  std::set<std::string> warned_;
  std::set<std::string> large_files_;  ///< Those that were already reported.
};

}  // namespace tenon
