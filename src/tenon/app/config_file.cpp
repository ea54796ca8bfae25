#include "tenon/app/config_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::int64_t kConfigVersion = 1;

[[noreturn]] void config_error(const std::string& origin, std::string_view message) {
  throw Error(ErrorKind::config, fmt::format("{}: {}", origin, message));
}

std::string scalar_text(const toml::node& node, const std::string& origin) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  config_error(origin, "it takes one string, whole number, true or false.");
}

const SettingSpec& spec_for(std::string key, const std::string& origin) {
  std::ranges::replace(key, '-', '_');
  const auto found = std::ranges::find(setting_table(), ascii_lower(key), &SettingSpec::key);
  if (found != setting_table().end()) return *found;
  std::vector<std::string_view> keys;
  for (const SettingSpec& spec : setting_table()) keys.push_back(spec.key);
  config_error(origin, fmt::format("there is no such setting. There are {}; a key goes in "
                                   "LLM_API_KEY.",
                                   fmt::join(keys, ", ")));
}

toml::table parse_toml(std::string_view text, const std::string& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    config_error(fmt::format("{}:{}", file, error.source().begin.line),
                 fmt::format("this is not TOML ({}). Write settings as key = \"value\".",
                             error.description()));
  }
}

}  // namespace

SettingLayer parse_config(std::string_view text, const std::string& file) {
  SettingLayer layer;
  for (const auto& [key, node] : parse_toml(text, file)) {
    SettingValue value{{}, fmt::format("{}:{}: {}", file, node.source().begin.line, key.str())};
    if (key == "version") {
      if (node.value<std::int64_t>() == kConfigVersion) continue;
      config_error(value.origin, "this tenon reads version 1. Update tenon.");
    }
    const SettingSpec& spec = spec_for(std::string(key.str()), value.origin);
    if (node.is_array() && spec.shape == SettingSpec::Shape::list) {
      for (const auto& item : *node.as_array())
        value.words.push_back(scalar_text(item, value.origin));
    } else {
      value.words.push_back(scalar_text(node, value.origin));
    }
    if (!layer.emplace(spec.key, value).second) config_error(value.origin, "it is set twice.");
  }
  return layer;
}

}  // namespace tenon
