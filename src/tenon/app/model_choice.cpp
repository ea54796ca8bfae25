#include "tenon/app/model_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/app/service_choice.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/model_facts.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/providers/server_facts.hpp"
#include "tenon/providers/wire/request_parts.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {
namespace {

/// A server that the user runs has the limits that it was started with, not those of its model.
void apply_model_facts(const ModelSettings& settings, const ServiceChoice& service,
                       ModelChoice& choice) {
  constexpr std::int64_t kMaxOwnOutputLimit = 128'000;
  Endpoint& endpoint = choice.endpoint;
  const Preset& preset = service.preset;
  const bool is_own_server = !preset.needs_key && !preset.name.empty();
  const ModelFacts users = facts_of(endpoint.model, *settings.facts);
  ModelFacts known = is_own_server ? ModelFacts() : facts_of(endpoint.model, known_models());
  // An unknown server on loopback may be a gateway, or one of the user's own.
  if (choice.self_hosted && known.window > preset.window) known.window.reset();
  const std::int64_t usual = preset.has_users_window
                                 ? preset.window
                                 : service.window.value_or(known.window.value_or(preset.window));
  choice.window = settings.context_window.value_or(users.window.value_or(usual));
  // Some services count the output limit against the window.
  endpoint.output_limit = users.output_limit.value_or(std::min(
      {known.output_limit.value_or(endpoint.output_limit), kMaxOwnOutputLimit, choice.window / 4}));
  if (users.output_limit) endpoint.quirks.needs_output_limit = true;
  choice.takes_images =
      settings.images.empty()
          ? users.takes_images.value_or(known.takes_images.value_or(!choice.local))
          : settings.images == "on";
  endpoint.effort = nearest_effort(settings.reasoning_effort, known.efforts.value_or(""));
  if (endpoint.effort != settings.reasoning_effort)
    choice.cautions.push_back(fmt::format(R"({} has no reasoning effort "{}", so it gets "{}".)",
                                          endpoint.model, settings.reasoning_effort,
                                          endpoint.effort));
  if (const std::string forced = forced_effort(endpoint);
      !endpoint.effort.empty() && !forced.empty() && forced != endpoint.effort)
    choice.cautions.push_back(fmt::format(
        R"(With tools in this format, {} gets the reasoning effort "{}". For yours, use --api responses.)",
        endpoint.model, forced));
}

void apply_request_settings(const Configuration& config, Endpoint& endpoint) {
  const ModelSettings& model = config.settings.model;
  if (const auto seconds = model.stall_seconds)
    endpoint.quirks.max_silence = std::chrono::seconds(*seconds);
  std::ranges::copy(model.extra_bodies, std::back_inserter(endpoint.extra_bodies));
  std::ranges::copy(model.headers, std::back_inserter(endpoint.headers));
  for (std::string& header : endpoint.headers) {
    header = expand_variables(header, config.environment,
                              "The header " + header.substr(0, header.find(':')));
  }
}

}  // namespace

std::string ModelChoice::label() const {
  if (!endpoint.model.empty()) return endpoint.model;
  return endpoint.base_url.empty() ? parse_model_source("").label : endpoint.base_url;
}

ModelChoice choose_model(const Configuration& config, const std::stop_token& stop) {
  const ServiceChoice service = choose_service(config, stop);
  const Preset& preset = service.preset;
  ModelChoice choice{preset.name == kLocalProvider, service.endpoint, preset.window};
  choice.client = service.client;
  Endpoint& endpoint = choice.endpoint;
  apply_request_settings(config, endpoint);
  if (!service.caution.empty()) choice.cautions.push_back(service.caution);
  const auto url = parse_url(endpoint.base_url);
  choice.self_hosted = !preset.needs_key && (!preset.name.empty() || (url && url->is_loopback()));
  if (!choice.local && endpoint.model.empty()) {
    if (preset.name.empty() || !preset.hosts.empty())
      throw config_error("No model is named for this URL. Set -m or LLM_MODEL_ID.");
    endpoint.model = only_model(endpoint, config.environment, stop);
  }
  apply_model_facts(config.settings.model, service, choice);
  const auto& own = config.settings.model.prices;
  choice.price = price_of(preset.name, endpoint.base_url, choice.label(),
                          own ? std::span(*own) : std::span<const Price>());
  return choice;
}

LocalOptions local_options(const Configuration& config, ConfirmDownload confirm) {
  const fs::path& root = config.settings.workspace;
  Environment environment = without_workspace_programs(config.environment, root);
  // A link on PATH may lead into the workspace.
  for (const char* program : {"llama-server", "ollama"}) {
    if (find_program(program, environment) != find_outside(program, environment, root))
      throw config_error(
          "The `{}` on PATH is a link into the workspace, where a command could change it. Install "
          "it elsewhere.",
          program);
  }
  return {config.settings.model.id,
          config.settings.model.base_url,
          config.settings.model.context_window.value_or(find_preset(kLocalProvider)->window),
          config.folders.model_store(),
          {std::move(environment), config.folders.engines(), config.installs_engines},
          std::move(confirm),
          config.settings.model.engine};
}

}  // namespace tenon
