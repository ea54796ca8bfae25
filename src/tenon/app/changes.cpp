#include "tenon/app/changes.hpp"

#include "tenon/app/workspace_runtime.hpp"

namespace tenon {

std::optional<UndoReport> undo_task(const Configuration& config, const Frontend& frontend,
                                    const std::stop_token& stop) {
  return WorkspaceRuntime(config, frontend).undo(stop);
}

std::optional<UndoReport> redo_task(const Configuration& config, const Frontend& frontend,
                                    const std::stop_token& stop) {
  return WorkspaceRuntime(config, frontend).redo(stop);
}

std::optional<std::string> diff_task(const Configuration& config, const Frontend& frontend,
                                     const DiffSink& print, const std::stop_token& stop) {
  return WorkspaceRuntime(config, frontend).undo_manager.diff(print, stop);
}

}  // namespace tenon
