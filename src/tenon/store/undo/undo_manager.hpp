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

/// What tasks changed in one workspace: records it as they run, and takes it back. It goes by an
/// action's effects, so it covers any tool. Borrows the workspace. Not thread-safe, but processes
/// may share a workspace.
class UndoManager {
 public:
  /// `folder` is this workspace's part of `state`. Nothing is opened until it is needed.
  UndoManager(const Workspace& workspace, fs::path folder, const fs::path& state, EventSink emit);
  UndoManager(const UndoManager&) = delete;
  UndoManager& operator=(const UndoManager&) = delete;
  ~UndoManager();

  /// What is tracked while one of these lives is undone together.
  class Task {
   public:
    /// `stop` spares its end the wait for another process.
    Task(UndoManager& history, TaskLabel label, std::stop_token stop);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

   private:
    UndoManager& history_;
    std::stop_token stop_;
  };

  /// Whether a command could be taken back. Warns of what could not. Throws Interrupted.
  bool covers_commands(const std::stop_token& stop);

  /// Starts to record what an action changes. If it returns true, call `end_action` once the action
  /// has ended, even if it failed. Actions may nest. Throws Error or Interrupted.
  bool begin_action(const std::vector<Effect>& effects, const std::stop_token& stop);
  /// `stop` ends only the wait for another process.
  void end_action(const std::stop_token& stop);

  /// A descriptor for whoever outlives this process to end its commands. It holds it until they
  /// have ended, and then sets its time: what changed later is not the task's. -1 if there is none.
  int liveness_fd() const { return liveness_fd_.get(); }

  /// By the latest task of this process. Folders don't count.
  std::size_t files_changed();

  /// What the model of a session has yet to be told.
  std::vector<std::string> take_notes(const std::string& session);

  // For the user. These throw Error, and return nothing if there is no such task.

  struct Report {
    std::string goal;
    RestoreReport paths;
  };
  std::optional<Report> undo(const RewriteLog& rewrites, const std::stop_token& stop);
  std::optional<Report> redo(const RewriteLog& rewrites, const std::stop_token& stop);

  /// Passes on the diff of the task that `undo` would take back, and returns its goal.
  std::optional<std::string> diff(const std::function<void(std::string_view)>& print,
                                  const std::stop_token& stop);

 private:
  UndoStore& store();
  ChangeDetector& detector();
  Indexer indexer();
  void transact(const std::stop_token& stop, Durability durability,
                const std::function<void()>& work);
  void warn_once(const std::string& message);
  std::vector<InsidePath> scopes_of(const std::vector<Effect>& effects);
  bool open_action(const std::vector<InsidePath>& scopes, const std::stop_token& stop);
  bool catch_up(const std::vector<InsidePath>& scopes, const std::stop_token& stop);
  void end_task(const std::stop_token& stop);
  void account_for(const InsidePath& scope, const Indexer::Author& author,
                   const std::stop_token& stop);

  /// Accounts for the actions of processes that were killed, and returns those still under way.
  std::vector<OpenAction> settle_abandoned(const std::stop_token& stop);
  void remove_idle_witnesses();
  void await_commands_of_the_killed(const std::stop_token& stop);
  std::optional<Report> travel(bool back, const RewriteLog& rewrites, const std::stop_token& stop);

  const Workspace& workspace_;
  fs::path folder_;
  fs::path state_;
  EventSink emit_;
  std::optional<UndoStore> store_;
  std::optional<ChangeDetector> detector_;
  std::string owner_ = random_hex(12);
  Fd liveness_fd_;
  bool unaccounted_ = false;
  TaskLabel label_;
  int action_depth_ = 0;   ///< Above 1 while a call runs inside another.
  std::int64_t task_ = 0;  ///< 0 until the task does something.
  /// When each of the task's actions began and ended, in nanoseconds since 1970.
  std::vector<std::pair<std::int64_t, std::int64_t>> action_times_;
  std::set<std::string> warned_;
  std::set<std::string> large_files_;  ///< Those that the user has been told of.
};

}  // namespace tenon
