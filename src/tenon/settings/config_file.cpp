#include "tenon/settings/config_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {
namespace {

constexpr std::int64_t kConfigVersion = 1;

[[noreturn]] void reject_setting(const std::string& origin, std::string_view message) {
  throw config_error("{}: {}", origin, message);
}

std::string scalar_text(const toml::node& node, const std::string& origin) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  reject_setting(origin, "it takes one string, whole number, true or false.");
}

/// In any letter case, and with `-` for `_`.
std::string known_key(std::string_view written, const std::vector<std::string>& keys,
                      const std::string& origin) {
  std::string key = ascii_lower(written);
  std::ranges::replace(key, '-', '_');
  if (key == "mcpservers") key = kServersKey;
  if (std::ranges::count(keys, key) > 0) return key;
  reject_setting(origin,
                 fmt::format("there is no such setting.{} There are {}; a key goes in LLM_API_KEY.",
                             did_you_mean(key, keys), join(keys, ", ")));
}

std::vector<std::string> top_keys() {
  std::vector<std::string> keys = {"version", "presets", "models", "prices", kServersKey};
  for (const SettingSpec& spec : setting_table()) keys.emplace_back(spec.key);
  return keys;
}

std::string json_text(const toml::table& table) {
  std::ostringstream text;
  text << toml::json_formatter(table);
  return text.str();
}

/// As the flag of the same name would give them.
std::vector<std::string> words_of(std::string_view key, const toml::node& node,
                                  const std::string& origin) {
  using Shape = SettingSpec::Shape;
  const SettingSpec* spec = find_setting(key);
  const Shape shape = spec != nullptr ? spec->shape : Shape::value;
  std::vector<std::string> words;
  if (!node.is_table() && key == kServersKey)
    reject_setting(origin, "write each as a table [mcpServers.NAME].");
  if (node.is_table() && (shape == Shape::object || key == kServersKey))
    return {json_text(*node.as_table())};
  if (node.is_table() && shape == Shape::headers) {
    for (const auto& [name, value] : *node.as_table()) {
      words.push_back(fmt::format("{}: {}", name.str(), scalar_text(value, origin)));
    }
  } else if (node.is_array() && (shape == Shape::list || shape == Shape::headers)) {
    for (const auto& item : *node.as_array()) words.push_back(scalar_text(item, origin));
  } else {
    words.push_back(scalar_text(node, origin));
  }
  return words;
}

class ConfigReader {
 public:
  explicit ConfigReader(const std::string& file) : file_(file) {}

  SettingLayer read(const toml::table& root) {
    for (const auto& [written, node] : root) {
      const std::string origin = origin_of(written.str(), node);
      const std::string key = known_key(written.str(), top_keys(), origin);
      if (key == "presets") {
        read_presets(node, origin);
      } else if (key == "models") {
        read_by_model(key, {"context_window", "max_output_tokens", "images"}, node, origin);
      } else if (key == "prices") {
        read_by_model(key, {"input", "cached", "output", "currency"}, node, origin);
      } else if (key != "version") {
        set(key, {words_of(key, node, origin), origin});
      } else if (node.value<std::int64_t>() != kConfigVersion) {
        reject_setting(origin, "this tenon reads version 1. Update tenon.");
      }
    }
    return std::move(layer_);
  }

 private:
  std::string origin_of(std::string_view key, const toml::node& node) const {
    return fmt::format("{}:{}: {}", file_, node.source().begin.line, key);
  }

  void set(const std::string& key, const SettingValue& value) {
    if (!layer_.emplace(key, value).second) reject_setting(value.origin, "it is set twice.");
  }

  void read_presets(const toml::node& all, const std::string& origin) {
    constexpr std::string_view kAdvice = "write each as a table [presets.NAME], with a plain name.";
    const std::vector<std::string> keys = {"base_url", "key_variable",   "api",
                                           "model",    "context_window", "like",
                                           "headers",  "extra_body"};
    if (!all.is_table()) reject_setting(origin, kAdvice);
    for (const auto& [name, preset] : *all.as_table()) {
      if (!preset.is_table() || !is_valid_tool_name(name.str())) reject_setting(origin, kAdvice);
      for (const auto& [written, node] : *preset.as_table()) {
        const std::string place = origin_of(written.str(), node);
        const std::string key = known_key(written.str(), keys, place);
        set(fmt::format("presets.{}.{}", ascii_lower(name.str()), key),
            {words_of(key, node, place), place});
      }
    }
  }

  void read_by_model(const std::string& table, const std::vector<std::string>& keys,
                     const toml::node& all, const std::string& origin) {
    const std::string advice = fmt::format(R"(write each as a table [{}."NAME"].)", table);
    if (!all.is_table()) reject_setting(origin, advice);
    for (const auto& [name, facts] : *all.as_table()) {
      if (!facts.is_table()) reject_setting(origin, advice);
      for (const auto& [written, node] : *facts.as_table()) {
        const std::string place = origin_of(written.str(), node);
        if (node.is_table())
          reject_setting(place,
                         fmt::format(R"(put a name with a dot in quotes: [{}."glm-5.1"].)", table));
        const std::string key = known_key(written.str(), keys, place);
        const auto* fraction = node.as_floating_point();
        set(fmt::format("{}.{}.{}", table, ascii_lower(name.str()), key),
            {{fraction != nullptr ? fmt::format("{}", fraction->get()) : scalar_text(node, place)},
             place});
      }
    }
  }

  const std::string& file_;
  SettingLayer layer_;
};

toml::table parse_toml(std::string_view text, const std::string& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    reject_setting(fmt::format("{}:{}", file, error.source().begin.line),
                   fmt::format("this is not TOML ({}). Write settings as key = \"value\".",
                               error.description()));
  }
}

}  // namespace

SettingLayer parse_config(std::string_view text, const std::string& file) {
  return ConfigReader(file).read(parse_toml(text, file));
}

}  // namespace tenon
