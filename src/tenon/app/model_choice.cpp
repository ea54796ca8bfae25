#include "tenon/app/model_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/providers/server_facts.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {
namespace {

std::string key_in(const Settings& settings, std::string_view variable) {
  return variable.empty() ? "" : std::string(trim(value_of(settings.environment, variable)));
}

bool is_tenon_serve(const Settings& settings) {
  if (is_stored_name(settings.model)) return parse_url(settings.base_url)->is_loopback();
  return std::ranges::count(served_models(ModelStore(settings.folders.model_store())),
                            server_url(settings.base_url), &ServedModel::url) > 0;
}

/// The first whose key is set, else the default.
const Site& keyed_site(const Settings& settings, const Preset& preset) {
  const auto found = std::ranges::find_if(
      preset.sites, [&](const Site& site) { return !key_in(settings, site.key_variable).empty(); });
  return found == preset.sites.end() ? preset.sites.front() : *found;
}

const Preset* preset_by_key(const Settings& settings) {
  std::vector<const Preset*> keyed;
  std::vector<std::string> names;
  for (const Preset& preset : settings.known_presets) {
    const std::string& variable = keyed_site(settings, preset).key_variable;
    if (key_in(settings, variable).empty()) continue;
    keyed.push_back(&preset);
    names.push_back(fmt::format("{} ({})", preset.name, variable));
  }
  if (keyed.size() > 1) {
    throw Error(ErrorKind::config,
                fmt::format("Several providers have a key: {}. Choose one with --provider.",
                            fmt::join(names, ", ")));
  }
  // Even beside a provider's own key: this one would be sent, and may be another service's.
  if (!key_in(settings, "LLM_API_KEY").empty()) {
    throw Error(ErrorKind::config,
                "LLM_API_KEY is set, but not the service that it is for. Set LLM_BASE_URL or "
                "--provider; for the local model, --provider local.");
  }
  return keyed.empty() ? find_preset(kLocalProvider) : keyed.front();
}

Preset chosen_preset(const Settings& settings) {
  if (!settings.provider.empty()) return *find_preset(settings.provider, settings.known_presets);
  if (settings.base_url.empty()) return *preset_by_key(settings);
  if (is_tenon_serve(settings)) return *find_preset(kLocalProvider);
  if (const Preset* known = find_preset_at(settings.base_url, settings.known_presets))
    return *known;
  return {.name = "", .sites = {{settings.base_url, ""}}, .needs_key = false};
}

void choose_site(const Settings& settings, const Preset& preset, Endpoint& endpoint) {
  const Site* named = preset.site_at(settings.base_url);
  const Site& site = named != nullptr ? *named : keyed_site(settings, preset);
  endpoint.base_url = settings.base_url;
  if (endpoint.base_url.empty())
    endpoint.base_url = without_final_slashes(key_in(settings, site.url_variable));
  if (endpoint.base_url.empty())
    endpoint.base_url =
        site.base_url + (settings.api == "messages" ? preset.quirks.messages_path : "");
  if (preset.name == kLocalProvider) return;
  if (key_in(settings, endpoint.key_variable).empty() && !site.key_variable.empty()) {
    endpoint.key_variable = site.key_variable;
  }
  endpoint.key = key_in(settings, endpoint.key_variable);
  if (endpoint.key.empty() && preset.needs_key && preset.site_at(endpoint.base_url) != nullptr) {
    throw Error(ErrorKind::config, fmt::format("{} needs a key. Set {} or LLM_API_KEY.",
                                               preset.name, site.key_variable));
  }
}

void apply_request_settings(const Settings& settings, Endpoint& endpoint) {
  if (!settings.model.empty()) endpoint.model = settings.model;
  if (!settings.api.empty()) endpoint.api = settings.api;
  if (settings.stall_timeout) endpoint.quirks.max_silence = *settings.stall_timeout;
  endpoint.effort = settings.reasoning_effort;
  std::ranges::copy(settings.extra_bodies, std::back_inserter(endpoint.extra_bodies));
  std::ranges::copy(settings.headers, std::back_inserter(endpoint.headers));
  for (std::string& header : endpoint.headers) {
    header = expand_variables(header, settings.environment,
                              "The header " + header.substr(0, header.find(':')));
  }
}

}  // namespace

ModelChoice choose_model(const Settings& settings, const std::stop_token& stop) {
  const Preset preset = chosen_preset(settings);
  ModelChoice choice{preset.name == kLocalProvider, preset.endpoint(),
                     settings.context_window.value_or(preset.window)};
  Endpoint& endpoint = choice.endpoint;
  choose_site(settings, preset, endpoint);
  apply_request_settings(settings, endpoint);
  if (choice.local || !endpoint.model.empty()) return choice;
  if (preset.name.empty()) {
    throw Error(ErrorKind::config, "No model is named for this URL. Set -m or LLM_MODEL_ID.");
  }
  endpoint.model = only_model(endpoint, settings.environment, stop);
  return choice;
}

Settings with_model(Settings settings, std::string_view wanted) {
  const std::string_view word = wanted.substr(0, wanted.find(' '));
  const Preset* named = find_preset(ascii_lower(word), settings.known_presets);
  settings.model = named == nullptr ? wanted : trim(wanted.substr(word.size()));
  if (named == nullptr || named->name == chosen_preset(settings).name) return settings;
  settings.provider = named->name;
  settings.base_url = settings.api = settings.calls = "";
  settings.headers.clear();
  settings.extra_bodies.clear();
  settings.context_window.reset();
  settings.environment.erase("LLM_API_KEY");
  return settings;
}

LocalOptions local_options(const Settings& settings, ConfirmDownload confirm) {
  return {settings.model,
          settings.base_url,
          settings.context_window.value_or(find_preset(kLocalProvider)->window),
          settings.folders.model_store(),
          without_workspace_programs(settings.environment, settings.workspace),
          std::move(confirm)};
}

}  // namespace tenon
