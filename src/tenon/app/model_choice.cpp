#include "tenon/app/model_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/providers/server_facts.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {
namespace {

std::string key_in(const Configuration& config, std::string_view variable) {
  return variable.empty() ? "" : std::string(trim(value_of(config.environment, variable)));
}

bool is_tenon_serve(const Configuration& config) {
  const ModelSettings& model = config.settings.model;
  if (is_stored_name(model.id)) return parse_url(model.base_url)->is_loopback();
  return std::ranges::count(served_models(ModelStore(config.folders.model_store())),
                            server_url(model.base_url), &ServedModel::url) > 0;
}

/// The first whose key is set, else the default.
const Site& keyed_site(const Configuration& config, const Preset& preset) {
  const auto found = std::ranges::find_if(
      preset.sites, [&](const Site& site) { return !key_in(config, site.key_variable).empty(); });
  return found == preset.sites.end() ? preset.sites.front() : *found;
}

const Preset* preset_by_key(const Configuration& config) {
  std::vector<const Preset*> keyed;
  std::vector<std::string> names;
  for (const Preset& preset : *config.settings.model.presets) {
    const std::string& variable = keyed_site(config, preset).key_variable;
    if (key_in(config, variable).empty()) continue;
    keyed.push_back(&preset);
    names.push_back(fmt::format("{} ({})", preset.name, variable));
  }
  if (keyed.size() > 1) {
    throw config_error("Several providers have a key: {}. Choose one with --provider.",
                       join(names, ", "));
  }
  // This applies even if a provider's own key is set: LLM_API_KEY would be the one that is sent,
  // and it may belong to another service.
  if (!key_in(config, "LLM_API_KEY").empty()) {
    throw config_error(
        "LLM_API_KEY is set, but not the service that it is for. Set LLM_BASE_URL or "
        "--provider; for the local model, --provider local.");
  }
  return keyed.empty() ? find_preset(kLocalProvider) : keyed.front();
}

Preset chosen_preset(const Configuration& config) {
  const ModelSettings& model = config.settings.model;
  if (!model.provider.empty()) return *find_preset(model.provider, *model.presets);
  if (model.base_url.empty()) return *preset_by_key(config);
  if (is_tenon_serve(config)) return *find_preset(kLocalProvider);
  if (const Preset* known = find_preset_at(model.base_url, *model.presets)) return *known;
  return {.name = "", .sites = {{model.base_url, ""}}, .needs_key = false};
}

void choose_site(const Configuration& config, const Preset& preset, Endpoint& endpoint) {
  const ModelSettings& model = config.settings.model;
  const Site* named = preset.site_at(model.base_url);
  const Site& site = named != nullptr ? *named : keyed_site(config, preset);
  endpoint.base_url = model.base_url;
  if (endpoint.base_url.empty())
    endpoint.base_url = without_final_slashes(key_in(config, site.url_variable));
  if (endpoint.base_url.empty())
    endpoint.base_url =
        site.base_url + (model.api == "messages" ? preset.quirks.messages_path : "");
  if (preset.name == kLocalProvider) return;
  if (key_in(config, endpoint.key_variable).empty() && !site.key_variable.empty()) {
    endpoint.key_variable = site.key_variable;
  }
  endpoint.key = key_in(config, endpoint.key_variable);
  if (endpoint.key.empty() && preset.needs_key && preset.site_at(endpoint.base_url) != nullptr) {
    throw config_error("{} needs a key. Set {} or LLM_API_KEY.", preset.name, site.key_variable);
  }
}

void apply_request_settings(const Configuration& config, Endpoint& endpoint) {
  const ModelSettings& model = config.settings.model;
  if (!model.id.empty()) endpoint.model = model.id;
  if (!model.api.empty()) endpoint.api = model.api;
  if (const auto seconds = model.stall_seconds)
    endpoint.quirks.max_silence = std::chrono::seconds(*seconds);
  endpoint.effort = model.reasoning_effort;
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
  const Preset preset = chosen_preset(config);
  ModelChoice choice{preset.name == kLocalProvider, preset.endpoint(),
                     config.settings.model.context_window.value_or(preset.window)};
  Endpoint& endpoint = choice.endpoint;
  choose_site(config, preset, endpoint);
  apply_request_settings(config, endpoint);
  const auto url = parse_url(endpoint.base_url);
  choice.self_hosted = preset.name.empty() ? url && url->is_loopback() : !preset.needs_key;
  if (choice.local || !endpoint.model.empty()) return choice;
  if (preset.name.empty()) {
    throw config_error("No model is named for this URL. Set -m or LLM_MODEL_ID.");
  }
  endpoint.model = only_model(endpoint, config.environment, stop);
  return choice;
}

Configuration with_model(Configuration config, std::string_view wanted) {
  ModelSettings& model = config.settings.model;
  const std::string_view word = wanted.substr(0, wanted.find(' '));
  const Preset* named = find_preset(ascii_lower(word), *model.presets);
  model.id = named == nullptr ? wanted : trim(wanted.substr(word.size()));
  if (named == nullptr || named->name == chosen_preset(config).name) return config;
  model.provider = named->name;
  model.base_url = model.api = model.calls = "";
  model.headers.clear();
  model.extra_bodies.clear();
  model.context_window.reset();
  config.environment.erase("LLM_API_KEY");
  return config;
}

LocalOptions local_options(const Configuration& config, ConfirmDownload confirm) {
  const fs::path& root = config.settings.workspace;
  Environment environment = without_workspace_programs(config.environment, root);
  // A link on PATH may lead into the workspace.
  if (find_program("ollama", environment) != find_outside("ollama", environment, root))
    throw config_error(
        "The `ollama` on PATH is a link into the workspace, where a command could change it. "
        "Install it elsewhere.");
  return {config.settings.model.id,
          config.settings.model.base_url,
          config.settings.model.context_window.value_or(find_preset(kLocalProvider)->window),
          config.folders.model_store(),
          std::move(environment),
          std::move(confirm)};
}

}  // namespace tenon
