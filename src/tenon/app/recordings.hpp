// Stored sessions and undo data, for the subcommands that use them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tenon/app/frontend.hpp"
#include "tenon/core/recording.hpp"
#include "tenon/core/undo_history.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

/// The workspace's sessions, the latest first. One that can't be read is a warning.
std::vector<SessionSummary> session_summaries(const Configuration& config, const EventSink& emit,
                                              std::size_t most = SIZE_MAX);

/// By a file's path, by an id, or the latest for "". Warns of damage. Throws Error.
Recording open_recording(const Configuration& config, const std::string& id_or_file,
                         const EventSink& emit);

struct ReplayOutcome {
  struct Difference {
    RecordedStep recorded;
    ToolResult now;
  };
  std::size_t same = 0;  ///< The calls that gave their recorded result.
  std::optional<Difference> difference;
};

/// Runs a recording's calls again, as one task, until a result differs. Skips calls that were
/// refused or did not finish. Throws Error or Interrupted.
ReplayOutcome replay_recording(const Recording& recording, const Configuration& config,
                               const Frontend& frontend, const std::stop_token& stop);

/// Undo, redo and diff without a session. Throws Error.
std::shared_ptr<UndoHistory> open_undo_history(const Configuration& config,
                                               const Frontend& frontend);

}  // namespace tenon
