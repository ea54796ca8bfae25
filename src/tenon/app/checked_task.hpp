#pragma once

#include "tenon/app/check_guard.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/agent.hpp"
#include "tenon/store/session_file.hpp"

namespace tenon {

/// What a checked task works with. All of it is borrowed.
struct CheckedTaskParts {
  WorkspaceRuntime& workspace;
  ToolRuntime& tools;
  SessionFile& file;
  Agent& agent;
  const ModelProfile& profile;
  const TaskLabel& undo_task;
  std::size_t timeout_seconds;
};

/// One task that is done only when a command passes. Within an attempt, a stop check lets the model
/// repair a failure. Between attempts, the files and the history go back to the task's start. Each
/// change of state is stored first, so a killed task can go on. Not thread-safe.
class CheckedTask {
 public:
  /// `progress` is fresh, or that of an unfinished task.
  CheckedTask(CheckedTaskParts parts, CheckProgress progress)
      : parts_(parts), progress_(std::move(progress)) {
    progress_.undo_key = parts.undo_task.id;
  }

  /// Like Agent::run, except that the caller emits the `done` event.
  TaskState run(const std::string& prompt, const std::stop_token& stop,
                std::vector<Entry> first_steps);

  // The agent must call these two, as its last StopCheck and as an Interceptor.
  std::optional<Objection> check_answer(const ProposedStop& proposed);
  AfterCall intercept(const Call& call);

 private:
  void begin(const std::string& goal, std::vector<Entry> first_steps);
  void require_undo(const std::stop_token& stop);
  void make_attempts(TaskState& task, const std::stop_token& stop);
  /// False if the task ends with this attempt, for another reason than a failed check.
  bool attempt_fails(TaskState& task, const std::stop_token& stop);
  const CheckEvent& run_check(const std::stop_token& stop);
  void store_check_start(std::int64_t time);
  void undo_attempt(const std::stop_token& stop);
  UndoReport undo_changes(const std::stop_token& stop);
  std::string note_on_kept_files() const;
  std::string_view note_on_changes();
  [[noreturn]] void end_and_keep_changes(std::string_view reason);
  void start_next_attempt();
  [[noreturn]] void give_up();
  void emit(const Event& event) const { parts_.workspace.frontend.emit(event); }

  CheckedTaskParts parts_;
  CheckProgress progress_;
  CheckGuard guard_{parts_.workspace, progress_};
  std::optional<CheckEvent> verdict_;  ///< Empty if a call may have changed it.
  int repairs_ = 0;                    ///< In this attempt.
  std::string missing_program_;        ///< In the last run of the check.
  bool undo_sees_commands_ = true;
  SeenFiles::Record seen_at_start_;
  int last_earlier_job_ = 0;
  std::vector<std::string> not_undone_;     ///< In any attempt: paths, each with its reason.
  std::list<UndoManager::Task> recording_;  ///< For the attempts after the first.
};

/// Tells the model about the check. It goes before the prompt.
inline constexpr std::string_view kCheckNoteStart = "(The task is done when this command passes: ";

}  // namespace tenon
