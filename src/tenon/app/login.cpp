#include "tenon/app/login.hpp"

#include <algorithm>

#include "tenon/app/model_choice.hpp"
#include "tenon/app/service_choice.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/http_provider.hpp"
#include "tenon/providers/local/source.hpp"
#include "tenon/providers/local/store.hpp"
#include "tenon/providers/service_error.hpp"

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

std::string check_and_save_key(Configuration& config, const SavedKey& pasted,
                               const std::stop_token& stop) {
  constexpr std::size_t kMaxKeyBytes = 4096;
  constexpr std::int64_t kFewTokens = 16;
  if (pasted.key.size() > kMaxKeyBytes ||
      !std::ranges::all_of(pasted.key, [](char c) { return c > ' ' && c <= '~'; }))
    throw config_error("That is not a key: a key is one word of ASCII characters.");
  config.redactor->add(pasted.key);
  Configuration trial = config;
  ModelSettings& model = trial.settings.model = {};
  model.id = config.settings.model.id;
  model.provider = pasted.provider;
  model.base_url = pasted.base_url;
  model.stall_seconds = 60;
  model.presets = config.settings.model.presets;
  model.facts = config.settings.model.facts;
  trial.environment["LLM_API_KEY"] = pasted.key;
  Endpoint endpoint = choose_model(trial, stop).endpoint;
  endpoint.key_variable = "what you pasted";
  endpoint.other_sites.clear();  // The user chooses among them here.
  std::string caveat;
  try {
    HttpProvider(endpoint, config.environment)
        .complete(
            {.system = "",
             .messages = {{Role::user, {Text{"Hi"}}}},
             .max_output_tokens = kFewTokens},
            [](const Event&) {}, stop);
  } catch (const Error& error) {
    // Only a valid key gets as far as a limit, an empty account, or a model that it may not use.
    const auto* refusal = dynamic_cast<const RequestRefused*>(&error);
    const bool lacks_model = refusal != nullptr && contains(refusal->detail(), "model");
    if (error.kind() != ErrorKind::rate_limit && error.kind() != ErrorKind::quota && !lacks_model)
      throw;
    caveat = error.what();
  }
  save_key(config.folders, pasted);
  config.saved_key = pasted;
  config.saved_key_problem.clear();
  return caveat;
}

}  // namespace tenon
