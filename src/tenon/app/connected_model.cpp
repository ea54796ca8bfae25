#include "tenon/app/connected_model.hpp"

#include <fmt/format.h>

#include "tenon/providers/guided/guided.hpp"
#include "tenon/providers/http_provider.hpp"
#include "tenon/providers/local/window_guard.hpp"
#include "tenon/providers/repair/repairing.hpp"
#include "tenon/providers/retrying.hpp"
#include "tenon/providers/server_facts.hpp"
#include "tenon/tools/worked_examples.hpp"

namespace tenon {
namespace {

/// "" if the window is known, and as large as it needs to be.
std::string ollama_warning(std::optional<std::int64_t> served, const Settings& settings,
                           std::int64_t used) {
  constexpr std::int64_t kComfortable = 16'384;
  if (served && *served >= settings.context_window.value_or(kComfortable)) return "";
  return fmt::format(
      "Ollama silently drops old messages past its context window, which {}. tenon keeps within {} "
      "tokens. For more, start Ollama with a larger OLLAMA_CONTEXT_LENGTH{}.",
      served ? fmt::format("is {} tokens here", *served) : "it did not report", used,
      served ? "" : ", and give the same to --context-window");
}

}  // namespace

ConnectedModel::ConnectedModel(const Settings& settings, ModelChoice choice,
                               const Frontend& frontend, const std::stop_token& stop)
    : window_(choice.window), guided_(settings.calls == "guided") {
  const std::optional<std::int64_t> served = reach(settings, choice, frontend, stop);
  if (served) window_ = settings.context_window || local_ ? std::min(window_, *served) : *served;

  const Endpoint& endpoint = choice.endpoint;
  provider_ = std::make_unique<HttpProvider>(endpoint, settings.environment);
  if (endpoint.quirks.drops_overflow && served) {
    provider_ = std::make_unique<WindowGuard>(std::move(provider_), server_url(endpoint.base_url),
                                              endpoint.model, *served);
  }
  if (endpoint.quirks.drops_overflow && !local_) {
    const std::string message = ollama_warning(served, settings, window_);
    if (!message.empty()) frontend.emit(warning(message));
  }
  provider_ = std::make_unique<RepairingProvider>(std::move(provider_), /*accepts_bare_json=*/true);
  if (guided_) {
    provider_ = std::make_unique<GuidedProvider>(std::move(provider_), worked_examples(),
                                                 settings.one_step);
  }
  // tenon's own server does not come back once it has gone.
  const int tries = local_ ? RetryingProvider::kMaxTriesToReach : RetryingProvider::kDefaultTries;
  provider_ =
      std::make_unique<RetryingProvider>(std::move(provider_), settings.max_tries.value_or(tries));
}

std::optional<std::int64_t> ConnectedModel::reach(const Settings& settings, ModelChoice& choice,
                                                  const Frontend& frontend,
                                                  const std::stop_token& stop) {
  if (!choice.local) return served_window(choice.endpoint, settings.environment, stop);
  local_.emplace(local_options(settings, frontend.confirm), frontend.emit, stop);
  choice.endpoint.base_url = local_->served().url + "/v1";
  choice.endpoint.model = local_->served().model;
  if (settings.calls.empty()) guided_ = local_->needs_guidance();
  return local_->window();
}

}  // namespace tenon
