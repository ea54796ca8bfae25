#pragma once

#include "tenon/app/frontend.hpp"
#include "tenon/core/undo_history.hpp"
#include "tenon/policy/rule.hpp"
#include "tenon/sandbox/sandbox.hpp"
#include "tenon/settings/configuration.hpp"
#include "tenon/store/undo/undo_manager.hpp"
#include "tenon/tools/support/saved_outputs.hpp"

namespace tenon {

/// What lasts as long as a workspace is open, whichever session uses it. Not thread-safe.
struct WorkspaceRuntime {
  /// Also restores files that a killed process left half written, with a warning. Throws Error.
  WorkspaceRuntime(const Configuration& config, const Frontend& unmasked);
  WorkspaceRuntime(const WorkspaceRuntime&) = delete;
  WorkspaceRuntime& operator=(const WorkspaceRuntime&) = delete;

  const std::shared_ptr<Redactor> redactor;
  const Frontend frontend;  ///< Masks events and questions, so everything must go through it.
  const Workspace files;
  const std::vector<Rule> allow;
  const std::vector<Rule> deny;
  const RewriteLog rewrites;
  SavedOutputs outputs;
  UndoManager undo_manager;
  GuardedPaths guarded;
  Sandbox sandbox;
};

}  // namespace tenon
