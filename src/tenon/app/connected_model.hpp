#pragma once

#include <thread>

#include "tenon/app/frontend.hpp"
#include "tenon/app/model_choice.hpp"
#include "tenon/app/shared_resources.hpp"
#include "tenon/core/model_profile.hpp"

namespace tenon {

/// A model that is ready for requests: its stack of providers, its profile, and the local server if
/// it needs one. Not thread-safe.
class ConnectedModel {
 public:
  /// Throws Error or Interrupted.
  ConnectedModel(const Configuration& config, ModelChoice choice, const Frontend& frontend,
                 const std::stop_token& stop,
                 const std::function<void(ModelProfile&)>& adjust_profile = {},
                 SharedResources* shared = nullptr);
  /// For a provider that an embedding program brings.
  ConnectedModel(const Configuration& config, std::shared_ptr<Provider> provider);

  const std::shared_ptr<Provider>& provider() const { return provider_; }
  /// Makes one more, with its own connection. Empty if the model serves one request at a time.
  const std::function<std::unique_ptr<Provider>()>& another_provider() const { return another_; }
  const ModelProfile& profile() const { return profile_; }
  std::int64_t window() const { return window_; }

  /// Lets a local model read the start of the next request, on a thread of its own.
  void warm_up(const Request& start);

 private:
  /// Returns the window that the server really has, if that can be known.
  std::optional<std::int64_t> reach(const Configuration& config, ModelChoice& choice,
                                    const Frontend& frontend, SharedResources* shared,
                                    const std::stop_token& stop);
  std::unique_ptr<Provider> make_provider(Endpoint endpoint, const Configuration& config,
                                          std::optional<std::int64_t> served,
                                          std::shared_ptr<HttpClient> client = {}) const;
  ModelProfile choose_profile(const Settings& settings, const ModelChoice& choice,
                              const EventSink& emit, const std::stop_token& stop) const;

  std::shared_ptr<const LocalModel> local_;
  std::shared_ptr<Provider> provider_;
  std::function<std::unique_ptr<Provider>()> another_;
  ModelProfile profile_;
  std::int64_t window_;
  std::shared_ptr<Provider> warmer_;
  std::jthread warming_;
};

}  // namespace tenon
