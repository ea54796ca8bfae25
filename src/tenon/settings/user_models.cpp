#include "tenon/settings/user_models.hpp"

#include <algorithm>
#include <set>

#include "tenon/providers/model_facts.hpp"
#include "tenon/settings/setting_table.hpp"

namespace tenon {

std::shared_ptr<const std::vector<ModelFacts>> read_model_facts(
    const std::vector<SettingLayer>& layers, const Environment& environment) {
  const std::string start = "models.";
  std::set<std::string> patterns;
  for (const SettingLayer& layer : layers) {
    for (const auto& [key, value] : layer) {
      if (key.starts_with(start))
        patterns.insert(key.substr(start.size(), key.rfind('.') - start.size()));
    }
  }
  auto rows = std::make_shared<std::vector<ModelFacts>>();
  for (const std::string& pattern : patterns) {
    const auto field = [&](const char* name) {
      return SettingReader(layers, start + pattern + "." + name, environment);
    };
    ModelFacts row{pattern, field("context_window").number(kMinWindow, kMaxWindow),
                   field("max_output_tokens").number(16, kMaxWindow)};
    if (const std::string images = field("images").choice({"true", "false", "on", "off"});
        !images.empty())
      row.takes_images = images == "true" || images == "on";
    rows->push_back(std::move(row));
  }
  std::ranges::stable_sort(*rows, std::greater(),
                           [](const ModelFacts& row) { return row.models.size(); });
  return rows;
}

}  // namespace tenon
