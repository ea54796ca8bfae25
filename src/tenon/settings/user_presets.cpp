#include "tenon/settings/user_presets.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/settings/secret_variables.hpp"
#include "tenon/settings/setting_table.hpp"

namespace tenon {
namespace {

using PresetFields = std::function<SettingReader(std::string_view field)>;

/// A preset that is only like another does not get that one's key, which is not meant for its URL.
void read_site(const PresetFields& field, Preset& preset) {
  const std::string url = field("base_url").url();
  const std::string variable = field("key_variable").text();
  if (!variable.empty() && !looks_secret(variable, "")) {
    throw Error(ErrorKind::config, field("key_variable").value()->origin +
                                       " must be the name of a variable, and end in KEY or TOKEN "
                                       "so that commands don't get it.");
  }
  if (url.empty() && preset.sites.empty()) {
    throw config_error("[presets.{}] needs a base_url.", preset.name);
  }
  if (url.empty() && variable.empty()) return;
  Site site = preset.sites.empty() ? Site() : preset.sites.front();
  preset.needs_key = !variable.empty() || (preset.needs_key && !site.key_variable.empty());
  Site own{url.empty() ? site.base_url : url, variable.empty() ? site.key_variable : variable};
  if (url.empty()) own.messages_url = site.messages_url;
  // A mirror has the same paths. If the user names the format too, the URL is the one for that.
  if (!url.empty() && field("api").text().empty() && !site.base_url.empty() &&
      site.messages_url.starts_with(site.base_url))
    own.messages_url = url + site.messages_url.substr(site.base_url.size());
  if (own.base_url.empty()) own.url_variable = site.url_variable;
  preset.sites = {own};
}

Preset read_preset(const PresetFields& field, const std::string& name) {
  if (name == kLocalProvider) throw config_error("The preset `local` can't be changed.");
  const Preset* base = find_preset(field("like").choice(names_of(presets()), name));
  Preset preset = base != nullptr ? *base : Preset();
  if (preset.name != name) {
    preset.sites.clear();
    preset.hosts.clear();
    preset.model_variables.clear();
  }
  preset.name = name;
  read_site(field, preset);
  preset.api = field("api").choice(find_setting("api")->choices(), preset.api);
  if (!field("model").text().empty() || !field("base_url").text().empty())
    preset.model_variables.clear();
  if (const std::string id = field("model").text(); !id.empty()) preset.model = id;
  preset.window = field("context_window").number(kMinWindow, kMaxWindow).value_or(preset.window);
  preset.has_users_window = field("context_window").value() != nullptr;
  preset.headers = field("headers").headers();
  preset.extra_bodies = field("extra_body").json_objects();
  return preset;
}

}  // namespace

std::vector<Preset> read_presets(const std::vector<SettingLayer>& layers,
                                 const Environment& environment) {
  std::set<std::string> names;
  for (const SettingLayer& layer : layers) {
    for (const auto& [key, value] : layer) {
      const std::vector<std::string_view> parts = split(key, '.');
      if (parts.size() == 3 && parts[0] == "presets") names.emplace(parts[1]);
    }
  }
  std::vector<Preset> all = presets();
  for (const std::string& name : names) {
    const auto field = [&](std::string_view key) {
      return SettingReader(layers, fmt::format("presets.{}.{}", name, key), environment);
    };
    std::erase_if(all, [&](const Preset& other) { return other.name == name; });
    all.insert(all.begin(), read_preset(field, name));
  }
  return all;
}

std::vector<std::string> own_key_variables(const SettingLayer& layer) {
  std::vector<std::string> names;
  for (const auto& [key, value] : layer) {
    if (key.ends_with(".key_variable")) names.push_back(value.words.front());
  }
  return names;
}

}  // namespace tenon
