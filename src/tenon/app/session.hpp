#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "tenon/app/model_choice.hpp"
#include "tenon/app/workbench.hpp"
#include "tenon/core/agent.hpp"

namespace tenon {

/// The one place that wires an agent together from settings. Owns every part, the local model's
/// server too. One thread at a time may use it.
class Session {
 public:
  /// Emits the `session` event, then makes the model ready. Throws Error or Interrupted.
  Session(const Settings& settings, const Frontend& frontend, const std::stop_token& stop);

  TaskState run(const std::string& prompt, const std::stop_token& stop) {
    return agent_->run(prompt, stop);
  }

  std::string_view sandbox_name() { return name_of(workbench_.sandbox().tier()); }

 private:
  /// Returns the model's window.
  std::int64_t connect(const Settings& settings, const ModelChoice& choice,
                       const Frontend& frontend, const std::stop_token& stop);

  Workbench workbench_;
  std::optional<LocalModel> local_model_;
  std::unique_ptr<Provider> provider_;
  std::optional<Dispatcher> dispatcher_;
  std::optional<Agent> agent_;
};

}  // namespace tenon
