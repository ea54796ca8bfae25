#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "tenon/app/connected_model.hpp"
#include "tenon/app/workbench.hpp"
#include "tenon/core/agent.hpp"
#include "tenon/store/recording.hpp"

namespace tenon {

/// The one place that wires an agent together from settings. Owns every part, the local model's
/// server too. One thread at a time may use it.
class Session {
 public:
  /// Emits the `session` event, then makes the model ready. `resume` is a stored session's id, or
  /// "" for the latest. Throws Error or Interrupted.
  Session(const Settings& settings, const Frontend& frontend,
          const std::optional<std::string>& resume, const std::stop_token& stop);

  TaskState run(const std::string& prompt, const std::stop_token& stop);

  /// The goal of the task that a resumed session left unfinished, or "".
  const std::string& unfinished_goal() const { return unfinished_goal_; }

  std::string_view sandbox_name() { return name_of(workbench_.sandbox().tier()); }

 private:
  void close_open_calls(const Recording& recording, const EventSink& emit);

  Workbench workbench_;
  std::optional<SessionFile> file_;
  std::optional<ConnectedModel> model_;
  std::optional<Dispatcher> dispatcher_;
  std::optional<Agent> agent_;
  std::string unfinished_goal_;
};

}  // namespace tenon
