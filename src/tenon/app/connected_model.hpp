#pragma once

#include <memory>
#include <optional>

#include "tenon/app/model_choice.hpp"
#include "tenon/app/tool_runtime.hpp"

namespace tenon {

/// A model that is ready for requests: its providers, each round the last, and the local server if
/// it needs one. Not thread-safe.
class ConnectedModel {
 public:
  /// Throws Error or Interrupted.
  ConnectedModel(const Settings& settings, ModelChoice choice, const Frontend& frontend,
                 const std::stop_token& stop);

  Provider& provider() { return *provider_; }
  std::int64_t window() const { return window_; }

  /// Whether it needs more help than a hosted model does.
  bool is_small() const { return local_ || guided_; }

 private:
  /// Returns the window that the server really has, if that can be known.
  std::optional<std::int64_t> reach(const Settings& settings, ModelChoice& choice,
                                    const Frontend& frontend, const std::stop_token& stop);

  std::optional<LocalModel> local_;
  std::unique_ptr<Provider> provider_;
  std::int64_t window_;
  bool guided_;
};

}  // namespace tenon
