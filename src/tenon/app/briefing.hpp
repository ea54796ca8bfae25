#pragma once

#include "tenon/app/situation.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/agent.hpp"

namespace tenon {

/// Tells an agent, between its tasks, where it is and what has happened. Borrows its arguments. Not
/// thread-safe.
class Briefing {
 public:
  Briefing(WorkspaceRuntime& workspace, ToolRuntime& tools, bool can_ask)
      : workspace_(workspace), tools_(tools), can_ask_(can_ask) {}

  /// The agent of another session knows nothing yet. `has_moved` if its workspace had another path.
  void start_session(bool has_moved);
  /// Keeps a note until the next task. Does nothing for "".
  void hold(const std::string& note);
  /// Gives the agent the notes that are held.
  void deliver(Agent& agent);

  /// What starts a conversation and each summary of it. A small model gets only a list of files.
  std::string preamble(const ModelProfile& profile) const;
  /// Before anything of a task is added. The first time it tells the whole situation, and later
  /// what has changed. Throws Interrupted.
  void update(Agent& agent, const ModelProfile& profile, const std::stop_token& stop);
  /// Tells of a change of mode during a task, with the next result. Borrows this.
  Interceptor mode_interceptor();

 private:
  WorkspaceRuntime& workspace_;
  ToolRuntime& tools_;
  bool can_ask_;
  bool has_moved_ = false;
  std::optional<Situation> told_;
  // These two are as they were at the first task.
  std::string changed_files_;
  std::string files_;
  std::vector<std::string> held_;
};

OtherFolders other_folders(const Areas& areas);

}  // namespace tenon
