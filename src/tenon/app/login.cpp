#include "tenon/app/login.hpp"

#include <algorithm>

#include "tenon/app/model_choice.hpp"
#include "tenon/app/service_choice.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/providers/http_provider.hpp"
#include "tenon/providers/local/source.hpp"
#include "tenon/providers/local/store.hpp"

namespace tenon {

bool is_first_run(const Configuration& config) {
  const ModelSettings& model = config.settings.model;
  return model.provider.empty() && model.base_url.empty() && model.id.empty() &&
         chosen_preset(config).name == kLocalProvider &&
         !ModelStore(config.folders.model_store()).has_model(parse_model_source("").stored_name);
}

std::vector<OfferedService> offered_services(const Configuration& config) {
  std::vector<OfferedService> services;
  for (const Preset& preset : *config.settings.model.presets) {
    if (!preset.needs_key || preset.model.empty()) continue;
    OfferedService& service = services.emplace_back(OfferedService{preset.name, {}});
    for (const Site& site : preset.sites) {
      if (!site.is_old_address &&
          std::ranges::count(service.sites, site.base_url, &OfferedSite::base_url) == 0)
        service.sites.push_back({site.label, site.base_url});
    }
  }
  return services;
}

void check_and_save_key(Configuration& config, const SavedKey& pasted,
                        const std::stop_token& stop) {
  constexpr std::size_t kMaxKeyBytes = 4096;
  constexpr std::int64_t kFewTokens = 16;
  if (pasted.key.size() > kMaxKeyBytes ||
      !std::ranges::all_of(pasted.key, [](char c) { return c > ' ' && c <= '~'; }))
    throw config_error("That is not a key: a key is one word of ASCII characters.");
  config.redactor->add(pasted.key);
  Configuration trial = config;
  trial.settings.model = {.provider = pasted.provider,
                          .base_url = pasted.base_url,
                          .stall_seconds = 60,
                          .presets = config.settings.model.presets,
                          .facts = config.settings.model.facts};
  trial.environment["LLM_API_KEY"] = pasted.key;
  Endpoint endpoint = choose_model(trial, stop).endpoint;
  endpoint.key_variable = "what you pasted";
  endpoint.other_sites.clear();  // The user chooses among them here.
  try {
    HttpProvider(endpoint, config.environment)
        .complete(
            {.system = "",
             .messages = {{Role::user, {Text{"Hi"}}}},
             .max_output_tokens = kFewTokens},
            [](const Event&) {}, stop);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rate_limit) throw;  // Only a valid key meets a rate limit.
  }
  save_key(config.folders, pasted);
  config.saved_key = pasted;
}

}  // namespace tenon
