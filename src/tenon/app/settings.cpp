#include "tenon/app/settings.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/presets.hpp"

namespace tenon {
namespace {

fs::path home_folder(const Environment& environment) {
  const std::string home = value_of(environment, "HOME");
  if (home.starts_with('/')) return home;
  if (const passwd* user = ::getpwuid(::getuid())) return user->pw_dir;
  throw Error(ErrorKind::config, "HOME is not set. Set it to a folder that you can write to.");
}

/// Reads the layers by key, and blames a bad value on its origin.
class LayerReader {
 public:
  explicit LayerReader(const std::vector<SettingLayer>& layers) : layers_(layers) {}

  std::string text(std::string_view key) const {
    const SettingValue* value = strongest(key);
    return value == nullptr || value->words.empty() ? "" : std::string(trim(value->words.back()));
  }

  std::string choice(std::string_view key, const std::vector<std::string>& choices,
                     const std::string& fallback = "") const {
    if (strongest(key) == nullptr) return fallback;
    std::string value = ascii_lower(text(key));
    if (std::ranges::count(choices, value) == 0) {
      reject(key, fmt::format("Use one of: {}.", fmt::join(choices, ", ")));
    }
    return value;
  }

  bool toggle(std::string_view key) const { return choice(key, {"true", "false"}) == "true"; }

  std::optional<std::int64_t> number(std::string_view key, std::int64_t least,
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

  std::vector<std::string> gathered(std::string_view key) const {
    std::vector<std::string> words;
    for (const SettingLayer& layer : layers_) {
      const auto found = layer.find(key);
      if (found == layer.end()) continue;
      for (const std::string& word : found->second.words) words.emplace_back(trim(word));
    }
    return words;
  }

  std::vector<std::string> comma_list(std::string_view key) const {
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

  [[noreturn]] void reject(std::string_view key, std::string_view advice) const {
    throw Error(ErrorKind::config, fmt::format("{} can't be \"{}\". {}", strongest(key)->origin,
                                               abbreviate(text(key), 200), advice));
  }

 private:
  const SettingValue* strongest(std::string_view key) const {
    for (const SettingLayer& layer : layers_) {
      if (const auto found = layer.find(key); found != layer.end()) return &found->second;
    }
    return nullptr;
  }

  const std::vector<SettingLayer>& layers_;
};

std::string with_home(const std::string& path, const Environment& environment) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return home_folder(environment).string() + path.substr(1);
}

void read_model_settings(const LayerReader& read, Settings& settings) {
  std::vector<std::string> providers;
  for (const Preset& preset : presets()) providers.push_back(preset.name);
  settings.provider = read.choice("provider", providers);
  settings.base_url = without_final_slashes(read.text("base_url"));
  if (!settings.base_url.empty() && !parse_url(settings.base_url)) {
    read.reject("base_url", "Use a URL that starts with https:// or http://.");
  }
  settings.model = with_home(read.text("model"), settings.environment);
  settings.api = read.choice("api", {"chat", "messages"});
  settings.calls = read.choice("calls", {"native", "guided"});
  settings.context_window = read.number("context_window", 1000, 100'000'000);
  settings.max_output_tokens = read.number("max_output_tokens", 16, 100'000'000);
  settings.max_steps =
      static_cast<int>(read.number("max_steps", 1, 1'000'000).value_or(settings.max_steps));
}

void read_tool_settings(const LayerReader& read, Settings& settings) {
  if (const std::string folder = read.text("workspace"); !folder.empty()) {
    settings.workspace = with_home(folder, settings.environment);
  }
  const std::string mode = read.choice("mode", {"read-only", "ask", "auto"});
  if (mode == "read-only") settings.mode = Mode::read_only;
  if (mode == "auto") settings.mode = Mode::automatic;
  settings.sandbox = read.choice("sandbox", {"auto", "bubblewrap", "landlock", "off"}, "auto");
  settings.allow = read.gathered("allow");
  settings.deny = read.gathered("deny");
  settings.commands = read.comma_list("commands");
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

Settings merge_settings(const std::vector<SettingLayer>& layers, Environment environment) {
  Settings settings;
  settings.folders = Folders::of(environment);
  settings.environment = std::move(environment);
  const LayerReader read(layers);
  read_model_settings(read, settings);
  read_tool_settings(read, settings);
  settings.trace = read.toggle("trace");
  settings.json = read.toggle("json");
  return settings;
}

}  // namespace tenon
