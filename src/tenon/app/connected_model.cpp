#include "tenon/app/connected_model.hpp"

#include <fmt/format.h>

#include "tenon/app/prompt.hpp"
#include "tenon/providers/guided/guided.hpp"
#include "tenon/providers/http_provider.hpp"
#include "tenon/providers/image_fallback.hpp"
#include "tenon/providers/local/window_guard.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/providers/repair/repairing.hpp"
#include "tenon/providers/retrying.hpp"
#include "tenon/providers/server_facts.hpp"
#include "tenon/tools/model_help/model_help.hpp"

namespace tenon {
namespace {

/// "" if the window is known, and as large as it needs to be.
std::string ollama_warning(std::optional<std::int64_t> served, const ModelSettings& settings,
                           std::int64_t used) {
  constexpr std::int64_t kComfortable = 16'384;
  if (served && *served >= settings.context_window.value_or(kComfortable)) return "";
  return fmt::format(
      "Ollama silently drops old messages past its context window, which {}. tenon keeps within {} "
      "tokens. For more, start Ollama with a larger OLLAMA_CONTEXT_LENGTH{}.",
      served ? fmt::format("is {} tokens here", *served) : "it did not report", used,
      served ? "" : ", and give the same to --context-window");
}

/// Some services quote a key or a header in their errors.
void add_credentials(const Endpoint& endpoint, Redactor& redactor) {
  redactor.add_for_messages(endpoint.key);
  for (const std::string& header : endpoint.headers)
    redactor.add_for_messages(header.substr(header.find_last_of(": ") + 1));
}

std::unique_ptr<Provider> with_retries(std::shared_ptr<Provider> provider,
                                       const ModelSettings& settings, int default_tries) {
  return std::make_unique<RetryingProvider>(
      std::move(provider), static_cast<int>(settings.max_tries.value_or(default_tries)),
      !settings.max_tries);
}

}  // namespace

ConnectedModel::ConnectedModel(const Configuration& config, ModelChoice choice,
                               const Frontend& frontend, const std::stop_token& stop,
                               const std::function<void(ModelProfile&)>& adjust_profile,
                               SharedResources* shared)
    : window_(choice.window) {
  const ModelSettings& settings = config.settings.model;
  const Endpoint& endpoint = choice.endpoint;
  add_credentials(endpoint, *config.redactor);
  for (const std::string& caution : choice.cautions) frontend.emit(warning(caution));
  const std::optional<std::int64_t> served = reach(config, choice, frontend, shared, stop);
  if (served) window_ = settings.context_window || local_ ? std::min(window_, *served) : *served;
  profile_ = choose_profile(config.settings, choice, frontend.emit, stop);
  if (adjust_profile) adjust_profile(profile_);

  provider_ = make_provider(endpoint, config, served, std::move(choice.client));
  if (local_) {
    warmer_ = make_provider(endpoint, config, served);
    return;
  }
  another_ = [this, endpoint, config, served] { return make_provider(endpoint, config, served); };
  const std::string message =
      endpoint.quirks.drops_overflow ? ollama_warning(served, settings, window_) : "";
  if (!message.empty()) frontend.emit(warning(message));
}

std::unique_ptr<Provider> ConnectedModel::make_provider(Endpoint endpoint,
                                                        const Configuration& config,
                                                        std::optional<std::int64_t> served,
                                                        std::shared_ptr<HttpClient> client) const {
  // A grammar leaves no room for a model's own way of thinking.
  const bool uses_blocks = profile_.guided_calls && local_ && local_->engine().takes_grammars() &&
                           (endpoint.effort.empty() || endpoint.effort == "none");
  if (uses_blocks) endpoint.effort = "none";
  std::unique_ptr<Provider> made =
      local_ ? local_->engine().connect(endpoint, local_->window(), config.redactor)
             : std::make_unique<HttpProvider>(endpoint, config.environment, std::move(client));
  if (!local_ && endpoint.quirks.drops_overflow && served)
    made = std::make_unique<WindowGuard>(std::move(made), server_url(endpoint.base_url),
                                         endpoint.model, *served);
  made = std::make_unique<RepairingProvider>(std::move(made), profile_.bare_json_calls);
  if (profile_.guided_calls)
    made = std::make_unique<GuidedProvider>(
        std::move(made), worked_examples(), profile_.one_call_only,
        uses_blocks ? CallFormat::blocks : CallFormat::json, system_prompt(profile_, {}));
  made = std::make_unique<ImageFallback>(std::move(made), profile_.images);
  // tenon's own server does not restart after it has ended, so waiting for it is useless.
  return with_retries(
      std::move(made), config.settings.model,
      local_ ? RetryingProvider::kMaxTriesToReach : RetryingProvider::kDefaultTries);
}

ConnectedModel::ConnectedModel(const Configuration& config, std::shared_ptr<Provider> provider)
    : provider_(with_retries(std::make_shared<ImageFallback>(std::move(provider),
                                                             config.settings.model.images != "off"),
                             config.settings.model, RetryingProvider::kDefaultTries)),
      window_(config.settings.model.context_window.value_or(kDefaultWindow)) {}

std::optional<std::int64_t> ConnectedModel::reach(const Configuration& config, ModelChoice& choice,
                                                  const Frontend& frontend, SharedResources* shared,
                                                  const std::stop_token& stop) {
  if (!choice.local) return served_window(choice.endpoint, config.environment, stop);
  const LocalOptions options = local_options(config, frontend.confirm);
  const auto load = [&] {
    return std::make_shared<const LocalModel>(options, frontend.emit, stop);
  };
  const std::string key =
      to_text({options.model, options.base_url, options.window, options.engine});
  local_ = shared != nullptr ? shared->local_model(key, load, stop) : load();
  choice.endpoint.base_url = local_->engine().served().url + "/v1";
  choice.endpoint.model = local_->engine().served().model;
  return local_->window();
}

void ConnectedModel::warm_up(const Request& start) {
  if (!warmer_) return;
  warming_ = {};
  const std::vector<ToolSpec> tools(start.tools.begin(), start.tools.end());
  warming_ = std::jthread([this, tools, request = start](const std::stop_token& stop) mutable {
    request.tools = tools;
    request.max_output_tokens = 0;
    try {
      warmer_->complete(
          request, [](const Event&) {}, stop);
    } catch (const std::exception&) {  // The next request does the work, or reports the failure.
    }
  });
}

ModelProfile ConnectedModel::choose_profile(const Settings& settings, const ModelChoice& choice,
                                            const EventSink& emit,
                                            const std::stop_token& stop) const {
  const std::string& calls = settings.model.calls;
  const bool is_guided =
      calls.empty() ? local_ && local_->needs_guidance(emit, stop) : calls == "guided";
  const bool is_small = local_ || is_guided;
  return {.guided_calls = is_guided,
          .bare_json_calls = choice.self_hosted,
          .file_overview = is_small,
          .read_before_replace = is_small,
          .organising_tools = !is_small || !settings.tools.empty(),
          .user_chose_tools = !settings.tools.empty(),
          .brief_tools = is_small,
          .working_rules = !is_small,
          .images = !is_guided && choice.takes_images,
          .attaches_named_files = is_guided,
          .partial_writes = is_guided,
          .check_repairs = is_guided ? 0 : ModelProfile().check_repairs};
}

}  // namespace tenon
