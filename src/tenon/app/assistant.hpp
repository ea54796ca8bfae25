// A complete agent to embed in a program: tenon's tools, sandbox, undo and sessions.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/core/event.hpp"
#include "tenon/core/hook.hpp"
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
};

/// Owns all that it needs. One thread at a time may use it, and callbacks come on that thread. Any
/// number may run in a process, each on its own thread.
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

  /// Undoes the latest task that changed the workspace. False if there is none. Emits a warning for
  /// each path that it skips. Throws Error if a path can't be written; it can then be called again.
  bool undo(const std::stop_token& stop = {});

  std::string session_id() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tenon
