#pragma once

#include "tenon/app/conversation.hpp"
#include "tenon/app/frontend.hpp"
#include "tenon/app/prompt.hpp"
#include "tenon/app/shared_resources.hpp"
#include "tenon/core/hook.hpp"
#include "tenon/core/interceptor.hpp"
#include "tenon/core/job_status.hpp"
#include "tenon/core/model_profile.hpp"
#include "tenon/core/recording.hpp"
#include "tenon/core/stop_check.hpp"
#include "tenon/core/undo_history.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

struct Prompt {
  enum class Author {
    program,  ///< It is only text.
    /// It may be a user's `/command`, and name images. A script may have built it from anyone's
    /// text, so the boundary holds.
    script,
    person,  ///< It may also name files as `@path`, even outside the workspace.
  };
  std::string text;
  Author author = Author::program;
  std::string piped = {};                    ///< It follows the text, and is only text.
  std::string approved_plan = {};            ///< It goes before the text, and outlasts compaction.
  std::vector<Attachment> attachments = {};  ///< The boundary holds for them.
  bool resumes = false;  ///< It continues the unfinished task, with that task's check and attempts.
};

/// What a front end may add to a session.
struct SessionOptions {
  std::optional<std::string> resume = {};  ///< A stored session's id, or "" for the latest.
  std::vector<Tool> tools = {};
  std::string instructions = {};
  std::shared_ptr<Provider> provider = {};     ///< In place of the model that the settings name.
  std::vector<Interceptor> interceptors = {};  ///< They run before tenon's own.
  std::vector<StopCheck> stop_checks = {};     ///< For the main agent. They run after tenon's own.
  std::function<void(ModelProfile&)> adjust_profile = {};
  bool has_one_task = false;  ///< Jobs are then stopped before the `done` event.
  std::vector<Hook> hooks = {};
  bool forks = false;       ///< With `resume`: it goes on in a copy.
  std::string new_id = {};  ///< Without `resume`: an id that the front end has already announced.
  SharedResources* shared = nullptr;  ///< Borrowed, if the process has other sessions.
  Prompt::Author interjection_author = Prompt::Author::person;
};

struct SessionStatus {
  std::string id;
  fs::path workspace;
  std::string model;
  Mode mode;
  std::string sandbox;
  std::int64_t tokens_used;  ///< An estimate for the next request.
  std::int64_t window;
  OtherFolders folders;
  std::vector<std::string> instructions;  ///< The files and servers that they are from.
  std::vector<Spending> spending;         ///< By model, up to the latest reply.
  std::string currency;     ///< Of the current model's price, or "" if that is unknown.
  bool is_cut_off = false;  ///< The latest reply ended at the model's output limit.
  std::string check = {};   ///< The command, or "".
};

/// A file as a person would see it.
struct FileText {
  bool exists;
  std::string text = {};
};

/// An earlier prompt, and what undo could revert of its task.
struct RewindPoint {
  std::string prompt;
  std::size_t path_count = 0;
  std::vector<std::string> some_paths = {};
};

struct RewindReport {
  std::string prompt;
  std::vector<UndoReport> undone = {};  ///< If the last has failed, the conversation is unchanged.
  std::string abandoned = {};     ///< The id of the session that has the later prompts, or "".
  bool was_planning = false;      ///< The prompt asked for a plan.
  bool may_lack_changes = false;  ///< Undo no longer has tasks that old.
};

/// A command that the user has defined, or a skill.
struct UserCommand {
  std::string name;  ///< With its slash.
  std::string argument_hint;
  std::string description;
};

/// The one interface through which the terminal, `--json` and `Assistant` drive an agent. It owns
/// every part, including the local model's server. One thread at a time may use it. Members throw
/// Error or Interrupted.
class Session {
 public:
  /// Emits the `session` event, and then makes the tools and the model ready.
  Session(Configuration config, const Frontend& frontend, SessionOptions options,
          const std::stop_token& stop);
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  /// Runs the hooks for the session's end, if no `done` event has been the last.
  ~Session();

  /// Does one task. A failure is reported in the state.
  TaskState run(const Prompt& prompt, const std::stop_token& stop);
  TaskState run(const std::string& prompt, const std::stop_token& stop) {
    return run(Prompt{prompt}, stop);
  }
  /// Lets a local model load, and read what it has not read, while the user types. Returns at once.
  void warm_up();
  /// Tells the hooks that tenon now waits for the next prompt.
  void notify_idle(const std::stop_token& stop);
  /// The model gets it with the next prompt, masked and cut. `ending` is like "exit code 0".
  void tell_of_command(const std::string& command, std::string_view output,
                       const std::string& ending);

  /// Summarises the history now. False if it can't be made smaller.
  bool compact(const std::stop_token& stop);

  /// Switches to a new session or a stored one, with the same model and tools, and emits the
  /// `session` event.
  void open(const std::optional<std::string>& resume, const std::stop_token& stop = {});
  /// Goes on in a copy of this session, and emits the `session` event.
  void fork(const std::stop_token& stop);
  /// The latest comes first.
  std::vector<RewindPoint> rewind_points(const std::stop_token& stop);
  /// Goes back to before the `count`th latest prompt. A conversation goes on in a copy, as by
  /// `fork`.
  RewindReport rewind(std::size_t count, RewindScope scope, const std::stop_token& stop);
  /// The oldest comes first.
  std::vector<PastTask> history() const;
  /// The last three tasks that the session had when it was opened.
  const std::vector<RecordedTask>& earlier_tasks() const;

  /// Takes the model of `changed`, which is as from `with_model`. On failure the model stays the
  /// same.
  void change_model(const Configuration& changed, const std::stop_token& stop);
  /// Takes the tools, the MCP servers and the instructions from `fresh`.
  void reload(const Configuration& fresh, const std::stop_token& stop);
  /// Like `status` and the next two, it may also be called from the front end's functions, during a
  /// task.
  void set_mode(Mode mode);
  /// For the next tasks. With "", they have no check.
  void set_check(std::string command);
  /// The allow rules that the user has chosen at questions in this workspace.
  std::vector<std::string> saved_rules();
  void remove_saved_rules(const std::vector<std::string>& rules);

  std::vector<JobStatus> jobs() const;
  /// The model is told at the next task. Throws ToolError if no such job runs.
  void stop_job(int number);
  /// Call it before the session ends, so that the user and a resumed session learn of the jobs.
  void end_jobs();

  UndoHistory& changes();
  SessionStatus status() const;
  const Configuration& configuration() const;
  const std::vector<ToolSpec>& tools() const;
  /// They are read from their files at each call.
  std::vector<UserCommand> commands() const;
  /// `word` starts with a slash.
  bool has_command(std::string_view word) const;
  /// The goal of the task that a resumed session left unfinished, or "".
  const std::string& unfinished_goal() const;
  /// For completion: the visible paths that start with `typed`. Folders end in a slash.
  std::vector<std::string> paths_from(const std::string& typed) const;
  /// The files with `part` anywhere in their path, the best first. Any thread may call it at any
  /// time.
  std::vector<std::string> paths_with(const std::string& part) const;
  /// Decoded and masked, with LF for CRLF. Returns nothing if it is hidden, larger than 1 MB or not
  /// text. An empty `encoding` stands for that of the settings.
  std::optional<FileText> text_of(const std::string& path, const std::string& encoding) const;
  /// As `with_syntax_colours`.
  std::optional<std::string> highlight(const std::string& code, const std::string& language) const;
  /// Sends an event of the caller's own to the front end, masked like any other.
  void emit(const Event& event) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tenon
