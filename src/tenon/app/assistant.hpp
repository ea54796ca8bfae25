// A complete agent to embed in a program: tenon's tools, sandbox, undo and sessions.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/app/conversation.hpp"
#include "tenon/core/event.hpp"
#include "tenon/core/hook.hpp"
#include "tenon/core/mode.hpp"
#include "tenon/core/provider.hpp"
#include "tenon/core/question.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

/// Later versions add members at the end, so set them by name.
struct AssistantOptions {
  /// By the keys of config.toml, such as {"mode", "auto"}. Repeat a key for a list.
  std::multimap<std::string, std::string> settings = {};
  std::vector<Tool> tools = {};
  std::string instructions = {};  ///< Is added to the system prompt.
  /// In place of the model that the settings and the environment name.
  std::shared_ptr<Provider> provider = {};
  EventSink on_event = {};
  Asker ask = {};  ///< Without it, a call that needs approval is refused.
  /// In place of the process's. It has the keys, and HOME or the XDG folders.
  std::optional<std::map<std::string, std::string>> environment = {};
  std::optional<std::string> resume = {};  ///< A session's id, or "" for the latest.
  /// Whether to read, as the command line does, the user's and the workspace's settings, tools and
  /// MCP servers, and `.env`. Those that need trust must have it.
  bool reads_configuration = false;
  std::vector<Hook> hooks = {};  ///< They run before those from files.
  /// The path of the program `tenon` of the same version, to run as the sandbox's supervisor. By
  /// default that is your own program, or for a shared library the `tenon` on PATH.
  std::string helper = {};
};

/// Owns all that it needs. One thread at a time may use it, and callbacks come on that thread. Any
/// number may run in a process, each on its own thread. A callback may use only `steer`,
/// `set_mode`, `mode` and `session_id`. Members that take a stop token may throw Error or
/// Interrupted, except `run`.
class Assistant {
 public:
  /// Makes the model ready. Throws Error, or Interrupted.
  explicit Assistant(AssistantOptions options, const std::stop_token& stop = {});
  Assistant(Assistant&&) noexcept;
  Assistant& operator=(Assistant&&) noexcept;
  ~Assistant();

  /// Does one task, with the earlier ones as its history. Blocks until it ends, or until soon after
  /// `stop` is stopped. A failure is reported in the state.
  TaskState run(const std::string& prompt, const std::stop_token& stop = {});

  /// The model gets it with the next prompt, which can have up to 50.
  void attach(Attachment attachment);

  /// Says something to the model, which gets it at its next step. That may be in the next task. Any
  /// thread may call this at any time.
  void steer(const std::string& text);

  /// It counts from the next call.
  void set_mode(Mode mode);
  Mode mode() const;

  /// Summarises the conversation now. False if it can't be made smaller.
  bool compact(const std::stop_token& stop = {});

  /// What `undo` would revert, as a unified diff with secrets masked. "" if there is nothing.
  std::string diff(const std::stop_token& stop = {});

  /// Undoes the latest task that changed the workspace. False if there is none. Emits a warning for
  /// each path that it skips. Throws Error if a path can't be written; it can then be called again.
  bool undo(const std::stop_token& stop = {});

  /// Reverts the latest undo, and is like it in all other ways.
  bool redo(const std::stop_token& stop = {});

  /// Goes back to before the `count`th latest prompt, and returns that prompt. Unless only the
  /// files go back, the conversation goes on in a new session, and the old one keeps all that it
  /// had.
  std::string rewind(std::size_t count = 1, RewindScope scope = RewindScope::both,
                     const std::stop_token& stop = {});

  /// Goes on in a copy of the session, and returns the copy's id.
  std::string fork(const std::stop_token& stop = {});

  /// The session's tasks, the oldest first. Throws Error if its file can't be read.
  std::vector<PastTask> history() const;

  std::string session_id() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tenon
