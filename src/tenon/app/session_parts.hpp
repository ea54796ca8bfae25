#pragma once

#include "tenon/app/briefing.hpp"
#include "tenon/app/checked_task.hpp"
#include "tenon/app/connected_model.hpp"
#include "tenon/app/ledger.hpp"
#include "tenon/app/prompt_builder.hpp"
#include "tenon/app/session.hpp"
#include "tenon/core/agent.hpp"
#include "tenon/core/recording.hpp"
#include "tenon/store/session_copy.hpp"
#include "tenon/store/session_file.hpp"
#include "tenon/tools/answer/structured_answer.hpp"

namespace tenon {

/// What a session owns, and how those parts are connected.
struct Session::Parts {
  Parts(Configuration given, const Frontend& unmasked, SessionOptions wanted,
        const std::stop_token& stop);
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts();

  const Frontend& frontend() const { return workspace->frontend; }
  void announce();

  /// Returns what the file already holds.
  Recording open_file(const std::optional<std::string>& resume, const EventSink& warn);
  Recording so_far() const;
  /// All that the open file holds.
  Recording stored() const;
  /// Returns the id of the copy.
  std::string copy_of(const fs::path& source, const Recording& recording,
                      const SessionCopy& copy) const;
  /// To a new session or a stored one. `is_copy` if that continues this one.
  void switch_to(const std::optional<std::string>& resume, bool is_copy,
                 const std::stop_token& stop);
  void start_session(Recording recording, const std::string& cause, const std::stop_token& stop);
  void end_session(const std::string& cause) noexcept;
  /// Undo counts what they change as a part of `undo_task`.
  HookOutput run_hooks_between_tasks(const HookInput& input);

  std::unique_ptr<ConnectedModel> connect(const Configuration& chosen, ModelChoice choice,
                                          const Recording& history,
                                          const std::stop_token& stop) const;
  std::vector<Interceptor> interceptors();
  AgentOptions agent_options(Recording& recording);
  void start_agent(Recording recording);

  /// The agent gets what goes before its text.
  BuiltPrompt prepare(const Prompt& prompt, bool with_first_steps, const std::stop_token& stop);
  /// What the user has said during the task, prepared like a prompt.
  std::string interjection();
  /// Where the task's attempts start, if it has a check.
  std::optional<CheckProgress> check_for(const Prompt& prompt);
  TaskState run_task(const Prompt& prompt, const std::optional<CheckProgress>& progress,
                     const std::stop_token& stop);
  void begin_checking(const CheckProgress& progress);
  void finish_task();
  /// With an output schema, only a task that is done has an answer.
  void drop_unfit_answer(TaskState& task) const;
  void report(const Event& event);

  // The constructor fills them all. Each borrows only from those before it.
  Configuration config;
  SessionOptions options;
  std::optional<StructuredAnswer> structured_answer;
  std::string model_label;
  std::optional<Price> price;
  Ledger ledger;
  std::string check = config.settings.check;
  std::string unfinished_goal;
  std::optional<CheckProgress> unfinished_check;
  std::vector<RecordedTask> earlier_tasks;
  std::stop_token task_stop;
  TaskLabel undo_task;   ///< The latest task, or else the first that is to come.
  bool is_open = false;  ///< Its end has not been told to the hooks yet.
  std::unique_ptr<SessionFile> file;
  std::optional<WorkspaceRuntime> workspace;
  std::optional<ToolRuntime> tools;
  std::unique_ptr<ConnectedModel> model;
  std::optional<Briefing> briefing;
  std::unique_ptr<Provider> provider;
  std::optional<Dispatcher> dispatcher;
  std::optional<Agent> agent;
  std::optional<CheckedTask> checked_task;  ///< While one runs.
};

}  // namespace tenon
