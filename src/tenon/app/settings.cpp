#include "tenon/app/settings.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "tenon/app/layer_reader.hpp"
#include "tenon/app/model_settings.hpp"
#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {
namespace {

fs::path home_folder(const Environment& environment) {
  const std::string home = value_of(environment, "HOME");
  if (home.starts_with('/')) return home;
  if (const passwd* user = ::getpwuid(::getuid())) return user->pw_dir;
  throw Error(ErrorKind::config, "HOME is not set. Set it to a folder that you can write to.");
}

std::string with_home(const std::string& path, const Environment& environment) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return home_folder(environment).string() + path.substr(1);
}

void read_tool_settings(const LayerReader& read, Settings& settings) {
  settings.mode = mode_named(read.choice("mode", choices_of("mode"))).value_or(Mode::ask);
  settings.sandbox = read.choice("sandbox", choices_of("sandbox"), "auto");
  settings.allow = read.gathered("allow");
  settings.deny = read.gathered("deny");
  settings.commands = read.comma_list("commands");
  settings.tools = read.comma_list("tools");
  for (const std::string& servers : read.gathered(kServersKey)) {
    const Json named = parse_json(servers);
    for (const auto& [name, entry] : named.items()) {
      if (!settings.mcp_servers.contains(name)) settings.mcp_servers[name] = entry;
    }
  }
  settings.encoding = read.text("encoding");
  try {
    named_encoding(settings.encoding);
  } catch (const ToolError& error) {
    read.reject("encoding", error.what());
  }
}

}  // namespace

Folders Folders::of(const Environment& environment) {
  const auto folder = [&](std::string_view variable, std::string_view under_home) {
    const std::string set = value_of(environment, variable);
    return (set.starts_with('/') ? fs::path(set) : home_folder(environment) / under_home) / "tenon";
  };
  return {folder("XDG_CONFIG_HOME", ".config"), folder("XDG_STATE_HOME", ".local/state"),
          folder("XDG_CACHE_HOME", ".cache")};
}

fs::path Folders::of_workspace(const fs::path& root) const {
  return state / "workspaces" / sha256(root.native()).substr(0, 16);
}

fs::path named_workspace(const std::vector<SettingLayer>& layers, const Environment& environment) {
  const std::string folder = LayerReader(layers).text("workspace");
  return folder.empty() ? "." : with_home(folder, environment);
}

Settings merge_settings(const std::vector<SettingLayer>& layers, Environment environment) {
  Settings settings;
  settings.folders = Folders::of(environment);
  settings.environment = std::move(environment);
  settings.workspace = named_workspace(layers, settings.environment);
  const LayerReader read(layers);
  read_model_settings(read, settings);
  settings.model = with_home(settings.model, settings.environment);
  settings.max_steps =
      static_cast<int>(read.number("max_steps", 1, 1'000'000).value_or(settings.max_steps));
  read_tool_settings(read, settings);
  for (const SettingSpec& spec : setting_table()) {
    for (const SettingLayer& layer : layers) {
      if (layer.contains(spec.key)) settings.given.emplace(spec.key, layer.find(spec.key)->second);
    }
  }
  settings.trace = read.toggle("trace");
  settings.json = read.toggle("json");
  return settings;
}

}  // namespace tenon
