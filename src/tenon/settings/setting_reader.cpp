#include "tenon/settings/setting_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tool.hpp"
#include "tenon/os/url.hpp"
#include "tenon/settings/folders.hpp"

namespace tenon {

const SettingValue* SettingReader::value() const {
  for (const SettingLayer& layer : layers_) {
    if (const auto found = layer.find(key_); found != layer.end()) return &found->second;
  }
  return nullptr;
}

std::string SettingReader::text() const {
  const SettingValue* set = value();
  return set == nullptr || set->words.empty() ? "" : std::string(trim(set->words.back()));
}

std::string SettingReader::path() const { return expand_home(text(), environment_); }

std::string SettingReader::url() const {
  std::string url = without_final_slashes(text());
  if (!url.empty() && !parse_url(url)) reject("Use a URL that starts with https:// or http://.");
  return url;
}

std::string SettingReader::choice(const std::vector<std::string>& choices,
                                  const std::string& fallback) const {
  if (value() == nullptr) return fallback;
  std::string word = ascii_lower(text());
  if (std::ranges::count(choices, word) == 0)
    reject(fmt::format("Use one of: {}.{}", join(choices, ", "), did_you_mean(word, choices)));
  return word;
}

std::optional<std::int64_t> SettingReader::number(std::int64_t least, std::int64_t most) const {
  if (value() == nullptr) return std::nullopt;
  const std::string digits = text();
  std::int64_t number = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, number).ptr != end || number < least || number > most)
    reject(fmt::format("Use a whole number from {} to {}.", least, most));
  return number;
}

std::vector<std::string> SettingReader::comma_list() const {
  std::vector<std::string> items;
  if (value() == nullptr) return items;
  for (const std::string& word : value()->words) {
    for (const std::string_view item : split(word, ',')) {
      if (!is_blank(item)) items.emplace_back(trim(item));
    }
  }
  if (items.empty()) reject("Name at least one.");
  return items;
}

std::vector<SettingValue> SettingReader::all_values(Order order) const {
  std::vector<SettingValue> values;
  for (const SettingLayer& layer : layers_) {
    const auto found = layer.find(key_);
    if (found == layer.end()) continue;
    auto place = order == Order::strongest_first ? values.end() : values.begin();
    for (const std::string& word : found->second.words)
      place = values.insert(place, {{std::string(trim(word))}, found->second.origin}) + 1;
  }
  return values;
}

std::vector<std::string> SettingReader::all() const {
  std::vector<std::string> words;
  for (SettingValue& one : all_values()) words.push_back(std::move(one.words.front()));
  return words;
}

std::vector<fs::path> SettingReader::all_paths() const {
  std::vector<fs::path> paths;
  for (const SettingValue& one : all_values()) {
    const fs::path path = expand_home(one.words.front(), environment_);
    if (path.empty()) throw config_error("{} is empty. Name a folder.", one.origin);
    paths.push_back(one.is_from_flag() ? fs::absolute(path) : path);
  }
  return paths;
}

std::vector<std::string> SettingReader::variable_names() const {
  std::vector<std::string> names;
  for (const SettingValue& one : all_values()) {
    for (const std::string_view name : split(one.words.front(), ',')) {
      if (!is_valid_tool_name(trim(name)))  // It is not quoted, because it may be the secret.
        throw config_error("{} takes the name of a variable, without its value.", one.origin);
      names.emplace_back(trim(name));
    }
  }
  return names;
}

// The messages of these two never quote a value, because it may hold a key.
std::vector<std::string> SettingReader::headers() const {
  std::vector<std::string> headers;
  for (const SettingValue& one : all_values(Order::strongest_last)) {
    const std::string& header = one.words.front();
    const std::size_t colon = header.find(':');
    if (colon == std::string::npos || !is_valid_tool_name(header.substr(0, colon)))
      throw Error(ErrorKind::config, one.origin + ": write a header as \"Name: value\".");
    headers.push_back(header);
  }
  return headers;
}

std::vector<Json> SettingReader::json_objects() const {
  std::vector<Json> objects;
  for (const SettingValue& one : all_values(Order::strongest_last)) {
    const Json object = json_or_null(one.words.front());
    if (!object.is_object())
      throw Error(ErrorKind::config,
                  one.origin + R"( must be a JSON object, such as {"top_p": 0.9}.)");
    objects.push_back(object);
  }
  return objects;
}

void SettingReader::reject(std::string_view advice) const {
  throw config_error("{} can't be \"{}\". {}", value()->origin, abbreviate(text(), 200), advice);
}

}  // namespace tenon
