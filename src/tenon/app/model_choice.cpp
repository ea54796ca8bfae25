#include "tenon/app/model_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/presets.hpp"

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

const Preset* preset_by_key(const Settings& settings) {
  std::vector<const Preset*> keyed;
  std::vector<std::string> names;
  for (const Preset& preset : presets()) {
    if (key_in(settings, preset.key_variable).empty()) continue;
    keyed.push_back(&preset);
    names.push_back(fmt::format("{} ({})", preset.name, preset.key_variable));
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

/// Null for a URL that tenon knows nothing about.
const Preset* chosen_preset(const Settings& settings) {
  if (!settings.provider.empty()) return find_preset(settings.provider);
  if (settings.base_url.empty()) return preset_by_key(settings);
  return is_tenon_serve(settings) ? find_preset(kLocalProvider) : find_preset_at(settings.base_url);
}

}  // namespace

ModelChoice choose_model(const Settings& settings) {
  const Preset unknown;
  const Preset* found = chosen_preset(settings);
  const Preset& preset = found != nullptr ? *found : unknown;
  ModelChoice choice{preset.name == kLocalProvider, preset.endpoint,
                     settings.context_window.value_or(preset.window)};
  Endpoint& endpoint = choice.endpoint;
  if (!settings.base_url.empty()) endpoint.base_url = settings.base_url;
  if (!settings.model.empty()) endpoint.model = settings.model;
  if (!settings.api.empty()) endpoint.api = settings.api;
  if (choice.local) return choice;

  endpoint.key = key_in(settings, "LLM_API_KEY");
  if (endpoint.key.empty()) endpoint.key = key_in(settings, preset.key_variable);
  if (endpoint.model.empty()) {
    throw Error(ErrorKind::config, "No model is named for this URL. Set -m or LLM_MODEL_ID.");
  }
  if (endpoint.key.empty() && !preset.key_variable.empty() &&
      parse_url(endpoint.base_url) == parse_url(preset.endpoint.base_url)) {
    throw Error(ErrorKind::config, fmt::format("{} needs a key. Set {} or LLM_API_KEY.",
                                               preset.name, preset.key_variable));
  }
  return choice;
}

LocalOptions local_options(const Settings& settings, ConfirmDownload confirm) {
  return {settings.model,
          settings.base_url,
          settings.context_window.value_or(find_preset(kLocalProvider)->window),
          settings.folders.model_store(),
          settings.environment,
          std::move(confirm)};
}

}  // namespace tenon
