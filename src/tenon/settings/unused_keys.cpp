#include "tenon/settings/unused_keys.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/providers/presets.hpp"

namespace tenon {
namespace {

bool is_set(const Configuration& config, const std::string& variable) {
  return !variable.empty() && !is_blank(value_of(config.environment, variable));
}

/// Null if the settings name a service that has no preset, or nothing chooses one.
const Preset* settled_preset(const Configuration& config) {
  const ModelSettings& model = config.settings.model;
  if (!model.provider.empty()) return find_preset(model.provider, *model.presets);
  if (!model.base_url.empty()) return find_preset_at(model.base_url, *model.presets);
  const auto keyed = std::ranges::find_if(*model.presets, [&](const Preset& preset) {
    return std::ranges::any_of(preset.sites, [&](const Site& site) {
      return !site.is_secondary && is_set(config, site.key_variable);
    });
  });
  return keyed == model.presets->end() ? nullptr : &*keyed;
}

bool is_used_with(const Preset& preset, const std::string& variable, const Configuration& config) {
  if (preset.name == kLocalProvider) return variable.starts_with("HF_");
  if (std::ranges::count(preset.model_variables, variable) > 0) return false;
  return variable == "LLM_API_KEY" || std::ranges::any_of(preset.sites, [&](const Site& site) {
           return (variable == site.key_variable && !is_set(config, "LLM_API_KEY")) ||
                  (variable == site.url_variable && config.settings.model.base_url.empty());
         });
}

}  // namespace

std::vector<std::string> own_variables_in(std::string_view text,
                                          const std::vector<std::string>& more_names) {
  std::vector<std::string> names;
  const std::string lines = replace_all(std::string(text), "\r", "\n");
  for (const std::string_view line : split_lines(lines)) {
    const std::string_view start = trim(line.substr(0, line.find_first_of("=:")));
    const std::string_view name = start.substr(start.find_last_of(" \t") + 1);
    if (!start.starts_with('#') &&
        (is_own_variable(name) || std::ranges::count(more_names, name) > 0))
      names.emplace_back(name);
  }
  return names;
}

bool would_use(const std::string& variable, const Configuration& config, bool uses_model) {
  if (is_set(config, variable)) return false;
  if (std::ranges::count(setting_table(), variable, &SettingSpec::variable) > 0) return true;
  if (!uses_model) return false;
  if (const Preset* preset = settled_preset(config)) return is_used_with(*preset, variable, config);
  return (config.settings.model.base_url.empty() && !config.saved_key) || variable == "LLM_API_KEY";
}

}  // namespace tenon
