#pragma once

#include "tenon/app/frontend.hpp"
#include "tenon/app/prompt.hpp"
#include "tenon/core/interceptor.hpp"
#include "tenon/core/job_status.hpp"
#include "tenon/core/model_profile.hpp"
#include "tenon/core/stop_check.hpp"
#include "tenon/core/undo_history.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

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
};

enum class Attaching {
  everything,  ///< A person has typed the prompt, so a path may lie outside the workspace.
  images,      ///< A script may have built it from anyone's text, so the boundary holds.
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
  ~Session();

  /// Does one task. A failure is reported in the state.
  TaskState run(const std::string& prompt, const std::stop_token& stop);
  /// Gives the model what `prompt` names as `@path`, and images that it names by their whole path,
  /// with the checks of any other read. The model learns of a failure too.
  void attach_mentioned(const std::string& prompt, Attaching what, const std::stop_token& stop);
  /// The model gets it with the next prompt, masked and cut. `ending` is like "exit code 0".
  void tell_of_command(const std::string& command, std::string_view output,
                       const std::string& ending);

  /// Summarises the history now. False if it can't be made smaller.
  bool compact(const std::stop_token& stop);

  /// Switches to a new session or a stored one, with the same model and tools, and emits the
  /// `session` event.
  void open(const std::optional<std::string>& resume);
  /// `wanted` is a model's id, a provider's name, or a name and then an id. On failure the model
  /// stays the same.
  void change_model(const std::string& wanted, const std::stop_token& stop);
  /// Takes the tools, the MCP servers and the instructions from `fresh`.
  void reload(const Configuration& fresh, const std::stop_token& stop);
  void set_mode(Mode mode);

  std::vector<JobStatus> jobs() const;
  /// The model is told at the next task. Throws ToolError if no such job runs.
  void stop_job(int number);
  /// Call it before the session ends, so that the user and a resumed session learn of the jobs.
  void end_jobs();

  UndoHistory& changes();
  SessionStatus status() const;
  const Configuration& configuration() const;
  const std::vector<ToolSpec>& tools() const;
  /// The goal of the task that a resumed session left unfinished, or "".
  const std::string& unfinished_goal() const;
  /// For completion: the visible paths that start with `typed`. Folders end in a slash.
  std::vector<std::string> paths_from(const std::string& typed) const;
  /// Sends an event of the caller's own to the front end, masked like any other.
  void emit(const Event& event) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tenon
