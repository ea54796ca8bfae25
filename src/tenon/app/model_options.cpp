#include "tenon/app/model_options.hpp"

#include <algorithm>

#include "tenon/app/model_choice.hpp"
#include "tenon/app/service_choice.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/model_facts.hpp"

namespace tenon {
namespace {

void add_model_names(std::string_view patterns, const std::string& prefix,
                     std::vector<std::string>& options) {
  for (const std::string_view name : split(patterns, ' ')) {
    const std::string option = prefix + std::string(name);
    if (!name.empty() && name.find_first_of("*?[") == std::string_view::npos &&
        std::ranges::count(options, option) == 0)
      options.push_back(option);
  }
}

void add_listed_models(const std::string& preset, const std::string& url, const std::string& prefix,
                       std::vector<std::string>& options) {
  for (const Price& price : list_prices(preset, url))
    add_model_names(price.models, prefix, options);
}

void add_other_service(const Configuration& config, const Preset& preset,
                       std::vector<std::string>& options) {
  const auto site = std::ranges::find_if(preset.sites, [&](const Site& one) {
    return !one.key_variable.empty() && !is_blank(value_of(config.environment, one.key_variable));
  });
  const bool is_saved = config.saved_key && config.saved_key->provider == preset.name;
  if (site == preset.sites.end() && !is_saved) return;
  options.push_back(preset.name);
  add_listed_models(preset.name,
                    site == preset.sites.end() ? config.saved_key->base_url : site->base_url,
                    preset.name + " ", options);
}

}  // namespace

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

std::vector<std::string> model_options(const Configuration& config, const std::stop_token& stop) {
  const ModelSettings& settings = config.settings.model;
  const ModelChoice choice = choose_model(config, stop);
  const std::string current = chosen_preset(config).name;
  std::vector<std::string> options = {choice.label()};
  for (const ModelFacts& own : *settings.facts) add_model_names(own.models, "", options);
  add_listed_models(current, choice.endpoint.base_url, "", options);
  for (const Preset& preset : *settings.presets) {
    if (preset.name != current) add_other_service(config, preset, options);
  }
  return options;
}

}  // namespace tenon
