#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "tenon/app/settings.hpp"
#include "tenon/core/dispatch.hpp"
#include "tenon/core/event.hpp"
#include "tenon/store/session_file.hpp"
#include "tenon/store/undo/undo_manager.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// How an agent reaches a person. `ask` and `confirm` are empty where there is none.
struct Frontend {
  EventSink emit;
  Asker ask = {};
  std::function<bool(const std::string& question)> confirm = {};
  std::function<std::string()> interjection = {};  ///< As in AgentOptions.
};

/// For a call that no model made.
Context context_without_model(const Settings& settings, EventSink emit, std::stop_token stop);

/// Owns all that runs calls, with no model: the workspace, the sandbox, the tools, the policy and
/// undo. Not thread-safe.
class ToolRuntime {
 public:
  /// Has no tools until they are loaded. `added` are an embedding program's. Throws Error.
  ToolRuntime(const Settings& settings, const Frontend& frontend, std::vector<Tool> added = {});
  ToolRuntime(const ToolRuntime&) = delete;
  ToolRuntime& operator=(const ToolRuntime&) = delete;

  const Workspace& workspace() const { return workspace_; }
  const Registry& registry() const { return registry_; }

  /// The workspace's first files, as far as the rules let every tool see them.
  std::string overview() const;

  /// Whether a file that the model has not read is safe from being replaced.
  void require_reading(bool is_required) { env_.requires_reading = is_required; }

  /// The paths that start with `typed`, as far as they may be seen. Folders end in a slash.
  std::vector<std::string> paths_from(const std::string& typed) const;

  Mode mode() const { return policy_.mode(); }
  void set_mode(Mode mode);

  /// Drops the answers `always`, and which files the model has read.
  void forget_session();

  /// Undoes a task, or redoes one. Nothing if there is none. Throws Error.
  std::optional<UndoManager::Report> travel(bool back, const std::stop_token& stop);

  Sandbox& sandbox() { return sandbox_; }

  /// Once. The first call that needs the sandbox does it, if nothing has before.
  void warn_of_weak_sandbox();

  UndoManager& history() { return history_; }

  /// What it runs is recorded for undo, and first in `file`, if there is one. Borrows from both.
  Dispatcher dispatcher(SessionFile* file = nullptr);

  /// Runs a call that belongs to no session, as a task for undo.
  ToolResult call_alone(const ToolCall& call, const Context& context);

  /// Restores files that a killed run left torn, with a warning.
  void recover() const;

  /// The built-in tools, the user's own, and those of MCP servers, which it starts; all in place of
  /// any earlier ones. With `wanted`, it stops once it has that tool. Faults are warnings. Throws
  /// Interrupted, or Error if an added tool's name is taken; the earlier ones then stay.
  void load_tools(const Settings& settings, const std::stop_token& stop,
                  const std::string& wanted = "");

  /// The user's AGENTS.md, then the workspace's.
  std::string instructions(const Settings& settings) const;

 private:
  bool may_all_show(std::string_view path) const;

  std::vector<Tool> added_;
  Workspace workspace_;
  std::vector<Rule> allow_;
  std::vector<Rule> deny_;
  fs::path outputs_;
  UndoManager history_;
  GuardedPaths guarded_;
  Sandbox sandbox_;
  ToolEnvironment env_;
  Registry registry_;
  ModePolicy policy_;
  Secrets secrets_;
  std::set<std::string> warned_needs_;
  std::once_flag sandbox_check_;
};

}  // namespace tenon
