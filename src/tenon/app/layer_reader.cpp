#include "tenon/app/layer_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "tenon/core/error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"

namespace tenon {

const SettingValue* LayerReader::strongest(std::string_view key) const {
  for (const SettingLayer& layer : layers_) {
    if (const auto found = layer.find(key); found != layer.end()) return &found->second;
  }
  return nullptr;
}

std::string LayerReader::text(std::string_view key) const {
  const SettingValue* value = strongest(key);
  return value == nullptr || value->words.empty() ? "" : std::string(trim(value->words.back()));
}

std::string LayerReader::choice(std::string_view key, const std::vector<std::string>& choices,
                                const std::string& fallback) const {
  if (strongest(key) == nullptr) return fallback;
  std::string value = ascii_lower(text(key));
  if (std::ranges::count(choices, value) == 0) {
    reject(key, fmt::format("Use one of: {}.{}", fmt::join(choices, ", "),
                            did_you_mean(value, choices)));
  }
  return value;
}

std::optional<std::int64_t> LayerReader::number(std::string_view key, std::int64_t least,
                                                std::int64_t most) const {
  if (strongest(key) == nullptr) return std::nullopt;
  const std::string digits = text(key);
  std::int64_t value = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, value).ptr != end || value < least || value > most) {
    reject(key, fmt::format("Use a whole number from {} to {}.", least, most));
  }
  return value;
}

std::vector<std::string> LayerReader::comma_list(std::string_view key) const {
  std::vector<std::string> items;
  const SettingValue* value = strongest(key);
  if (value == nullptr) return items;
  for (const std::string& word : value->words) {
    for (const std::string_view item : split(word, ',')) {
      if (!is_blank(item)) items.emplace_back(trim(item));
    }
  }
  if (items.empty()) reject(key, "Name at least one.");
  return items;
}

std::vector<SettingValue> LayerReader::every(std::string_view key) const {
  std::vector<SettingValue> values;
  for (const SettingLayer& layer : layers_) {
    const auto found = layer.find(key);
    if (found == layer.end()) continue;
    for (const std::string& word : found->second.words) {
      values.push_back({{std::string(trim(word))}, found->second.origin});
    }
  }
  return values;
}

std::vector<std::string> LayerReader::gathered(std::string_view key) const {
  std::vector<std::string> words;
  for (SettingValue& value : every(key)) words.push_back(std::move(value.words.front()));
  return words;
}

std::set<std::string> LayerReader::names_under(std::string_view table) const {
  std::set<std::string> names;
  for (const SettingLayer& layer : layers_) {
    for (const auto& [key, value] : layer) {
      const std::vector<std::string_view> parts = split(key, '.');
      if (parts.size() == 3 && parts[0] == table) names.emplace(parts[1]);
    }
  }
  return names;
}

void LayerReader::reject(std::string_view key, std::string_view advice) const {
  throw Error(ErrorKind::config, fmt::format("{} can't be \"{}\". {}", strongest(key)->origin,
                                             abbreviate(text(key), 200), advice));
}

}  // namespace tenon
