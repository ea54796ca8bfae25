#pragma once

#include "tenon/app/frontend.hpp"
#include "tenon/app/imported_rules.hpp"
#include "tenon/app/shared_resources.hpp"
#include "tenon/app/stored_state.hpp"
#include "tenon/policy/rule.hpp"
#include "tenon/sandbox/sandbox.hpp"
#include "tenon/settings/configuration.hpp"
#include "tenon/store/undo/undoer.hpp"
#include "tenon/tools/support/saved_outputs.hpp"

namespace tenon {

/// The workspace's part of the state, which follows it if it has been renamed.
fs::path workspace_folder(const Configuration& config);

/// A workspace and its undo history. It does not depend on the workspace's settings. Not
/// thread-safe.
struct WorkspaceHistory {
  /// Also restores files that a killed process left half written, with a warning. Throws Error.
  WorkspaceHistory(const Configuration& config, const Frontend& unmasked,
                   SharedResources* shared = nullptr);
  WorkspaceHistory(const WorkspaceHistory&) = delete;
  WorkspaceHistory& operator=(const WorkspaceHistory&) = delete;

  const std::shared_ptr<Redactor> redactor;
  const Frontend frontend;  ///< Masks events and questions, so everything must go through it.
  const RewriteLog rewrites;
  UndoFolders undo;
  const Workspace& files = undo.workspace().tree;
  Undoer undoer;

  const fs::path& state() { return undo.workspace().manager.folder(); }
};

/// What lasts as long as a workspace is open, whichever session uses it. Not thread-safe.
struct WorkspaceRuntime : WorkspaceHistory {
  /// Throws Error.
  WorkspaceRuntime(const Configuration& config, const Frontend& unmasked,
                   SharedResources* shared = nullptr);

  const StateSweeper sweeper;  ///< Sweeps last, when the sandbox has ended.
  const RuleSet rules;
  SavedOutputs outputs;
  SecretFiles secret_files;
  Areas areas;
  Sandbox sandbox;
};

}  // namespace tenon
