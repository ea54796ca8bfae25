// Undo, redo and diff without a session. They throw Error or Interrupted, and return nothing if
// there is no such task.

#pragma once

#include "tenon/app/frontend.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

struct UndoReport {
  std::string goal;
  std::vector<std::string> restored;  ///< A line for each path.
  std::vector<std::string> skipped;  ///< A line for each path that was left alone, with the reason.
  bool failed;                       ///< Some path could not be written. It can be tried again.
};

using DiffSink = std::function<void(std::string_view)>;

std::optional<UndoReport> undo_task(const Configuration& config, const Frontend& frontend,
                                    const std::stop_token& stop);
std::optional<UndoReport> redo_task(const Configuration& config, const Frontend& frontend,
                                    const std::stop_token& stop);
/// Prints the changes of the task that undo would revert, and returns its goal.
std::optional<std::string> diff_task(const Configuration& config, const Frontend& frontend,
                                     const DiffSink& print, const std::stop_token& stop);

}  // namespace tenon
