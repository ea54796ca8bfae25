#pragma once

#include <functional>
#include <string>

#include "tenon/app/settings.hpp"
#include "tenon/core/dispatch.hpp"
#include "tenon/core/event.hpp"
#include "tenon/store/session_file.hpp"
#include "tenon/store/undo/history.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon {

/// How an agent reaches a person. `ask` and `confirm` are empty where there is none.
struct Frontend {
  EventSink emit;
  Asker ask = {};
  std::function<bool(const std::string& question)> confirm = {};
};

/// A sandbox runs this same program as its supervisor. If `argv` says that this is that run, does
/// its work and returns the exit code.
std::optional<int> supervise_if_asked(std::span<char*> argv);

/// Owns all that runs calls, with no model: the workspace, the sandbox, the tools, the policy and
/// undo. Not thread-safe. The program's `main` must begin with `supervise_if_asked`.
class Workbench {
 public:
  /// Throws Error.
  Workbench(const Settings& settings, const Frontend& frontend);
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;

  const Workspace& workspace() const { return workspace_; }
  const Registry& registry() const { return registry_; }

  /// The workspace's first files, as far as the rules let every tool see them.
  std::string overview() const;

  Sandbox& sandbox() { return sandbox_; }

  History& history() { return history_; }
  const RewriteLog& rewrites() const { return toolbox_.rewrites; }

  /// What it runs is recorded for undo, and first in `file`, if there is one. Borrows from both.
  Dispatcher dispatcher(SessionFile* file = nullptr);

  /// Restores files that a killed run left torn, and warns of that and of rules that name no tool.
  void start(const EventSink& emit) const;

 private:
  Workspace workspace_;
  std::vector<Rule> allow_;
  std::vector<Rule> deny_;
  fs::path outputs_;
  History history_;
  GuardedPaths guarded_;
  Sandbox sandbox_;
  Toolbox toolbox_;
  Registry registry_;
  ModePolicy policy_;
  Secrets secrets_;
  bool read_only_;
};

}  // namespace tenon
