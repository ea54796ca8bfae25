#include "tenon/settings/user_models.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/model_facts.hpp"
#include "tenon/providers/prices.hpp"
#include "tenon/settings/setting_table.hpp"

namespace tenon {

namespace {

/// The names of the tables whose keys begin with `start`. The longest comes first.
std::vector<std::string> table_names(const std::vector<SettingLayer>& layers,
                                     const std::string& start) {
  std::set<std::string> names;
  for (const SettingLayer& layer : layers) {
    for (const auto& [key, value] : layer) {
      if (key.starts_with(start))
        names.insert(key.substr(start.size(), key.rfind('.') - start.size()));
    }
  }
  std::vector<std::string> sorted(names.begin(), names.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const std::string& name) { return name.size(); });
  return sorted;
}

std::optional<double> amount_in(const SettingReader& field) {
  if (field.value() == nullptr) return std::nullopt;
  const std::string text = field.text();
  double amount = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, amount).ptr != end || !(amount >= 0 && amount <= 1e9))
    field.reject("Give the price of a million tokens, as a number from 0.");
  return amount;
}

}  // namespace

std::shared_ptr<const std::vector<Price>> read_prices(const std::vector<SettingLayer>& layers,
                                                      const Environment& environment) {
  auto rows = std::make_shared<std::vector<Price>>();
  for (const std::string& pattern : table_names(layers, "prices.")) {
    const auto field = [&](const char* name) {
      return SettingReader(layers, "prices." + pattern + "." + name, environment);
    };
    const std::optional<double> input = amount_in(field("input"));
    const std::optional<double> output = amount_in(field("output"));
    if (!input || !output)
      throw config_error("[prices.\"{}\"] needs both `input` and `output`.", pattern);
    std::string currency = abbreviate(trim(field("currency").text()), 20);
    std::ranges::transform(currency, currency.begin(), [](char c) {
      return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    });
    rows->push_back({pattern, *input, amount_in(field("cached")).value_or(*input), *output,
                     currency.empty() ? "USD" : currency});
  }
  return rows;
}

std::shared_ptr<const std::vector<ModelFacts>> read_model_facts(
    const std::vector<SettingLayer>& layers, const Environment& environment) {
  const std::string start = "models.";
  auto rows = std::make_shared<std::vector<ModelFacts>>();
  for (const std::string& pattern : table_names(layers, start)) {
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
  return rows;
}

}  // namespace tenon
