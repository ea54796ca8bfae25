#include "tenon/app/model_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/app/secret_variables.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

std::string read_url(const LayerReader& read, const std::string& key) {
  std::string url = without_final_slashes(read.text(key));
  if (!url.empty() && !parse_url(url))
    read.reject(key, "Use a URL that starts with https:// or http://.");
  return url;
}

std::string read_api(const LayerReader& read, const std::string& key, const std::string& fallback) {
  return read.choice(key, choices_of("api"), fallback);
}

std::optional<std::int64_t> read_window(const LayerReader& read, const std::string& key) {
  return read.number(key, 1000, 100'000'000);
}

/// The strongest last. No message quotes a value, which may be a key.
std::vector<std::string> read_headers(const LayerReader& read, const std::string& key) {
  std::vector<std::string> headers;
  for (const SettingValue& value : read.every(key)) {
    const std::string& header = value.words.front();
    const std::size_t colon = header.find(':');
    if (colon == std::string::npos || !is_valid_tool_name(header.substr(0, colon))) {
      throw Error(ErrorKind::config, value.origin + ": write a header as \"Name: value\".");
    }
    headers.insert(headers.begin(), header);
  }
  return headers;
}

std::vector<Json> read_extra_bodies(const LayerReader& read, const std::string& key) {
  std::vector<Json> bodies;
  for (const SettingValue& value : read.every(key)) {
    const Json body = try_parse_json(value.words.front()).value_or(Json());
    if (!body.is_object()) {
      throw Error(ErrorKind::config,
                  value.origin + R"( must be a JSON object, such as {"top_p": 0.9}.)");
    }
    bodies.insert(bodies.begin(), body);
  }
  return bodies;
}

std::vector<std::string> preset_names(const std::vector<Preset>& all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Preset& preset : all) names.push_back(preset.name);
  return names;
}

/// A preset that is only like another does not get that one's key, which is not meant for its URL.
void read_site(const LayerReader& read, const std::string& prefix, Preset& preset) {
  const std::string url = read_url(read, prefix + "base_url");
  const std::string variable = read.text(prefix + "key_variable");
  if (!variable.empty() && !looks_secret(variable, "")) {
    throw Error(ErrorKind::config, read.strongest(prefix + "key_variable")->origin +
                                       " must be the name of a variable, and end in KEY or TOKEN "
                                       "so that commands don't get it.");
  }
  if (url.empty() && preset.sites.empty()) {
    throw Error(ErrorKind::config, fmt::format("[presets.{}] needs a base_url.", preset.name));
  }
  if (url.empty() && variable.empty()) return;
  Site site = preset.sites.empty() ? Site() : preset.sites.front();
  preset.needs_key = !variable.empty() || (preset.needs_key && !site.key_variable.empty());
  preset.sites = {
      {url.empty() ? site.base_url : url, variable.empty() ? site.key_variable : variable}};
}

Preset read_preset(const LayerReader& read, const std::string& name) {
  if (name == kLocalProvider)
    throw Error(ErrorKind::config, "The preset `local` can't be changed.");
  const std::string prefix = fmt::format("presets.{}.", name);
  const Preset* model = find_preset(read.choice(prefix + "like", preset_names(presets()), name));
  Preset preset = model != nullptr ? *model : Preset();
  if (preset.name != name) preset.sites.clear();
  preset.name = name;
  read_site(read, prefix, preset);
  preset.api = read_api(read, prefix + "api", preset.api);
  if (const std::string id = read.text(prefix + "model"); !id.empty()) preset.model = id;
  preset.window = read_window(read, prefix + "context_window").value_or(preset.window);
  preset.headers = read_headers(read, prefix + "headers");
  preset.extra_bodies = read_extra_bodies(read, prefix + "extra_body");
  return preset;
}

}  // namespace

void read_model_settings(const LayerReader& read, Settings& settings) {
  for (const std::string& name : read.names_under("presets")) {
    std::erase_if(settings.known_presets, [&](const Preset& other) { return other.name == name; });
    settings.known_presets.insert(settings.known_presets.begin(), read_preset(read, name));
  }
  settings.provider = read.choice("provider", preset_names(settings.known_presets));
  settings.base_url = read_url(read, "base_url");
  settings.model = read.text("model");
  settings.api = read_api(read, "api", "");
  settings.calls = read.choice("calls", choices_of("calls"));
  settings.context_window = read_window(read, "context_window");
  settings.max_output_tokens = read.number("max_output_tokens", 16, 100'000'000);
  settings.reasoning_effort =
      read.choice("reasoning_effort", {"none", "minimal", "low", "medium", "high", "xhigh", "max"});
  settings.headers = read_headers(read, "headers");
  settings.extra_bodies = read_extra_bodies(read, "extra_body");
  if (const auto tries = read.number("max_tries", 1, 1000))
    settings.max_tries = static_cast<int>(*tries);
  if (const auto seconds = read.number("stall_timeout", 1, 86'400)) {
    settings.stall_timeout = std::chrono::seconds(*seconds);
  }
}

std::vector<std::string> own_key_variables(const SettingLayer& layer) {
  std::vector<std::string> names;
  for (const auto& [key, value] : layer) {
    if (key.ends_with(".key_variable")) names.push_back(value.words.front());
  }
  return names;
}

}  // namespace tenon
