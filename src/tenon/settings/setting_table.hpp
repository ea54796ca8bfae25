// Each setting is declared once, in setting_table.cpp. Its flag, variable, TOML key, help,
// completions and parsing all come from that declaration.

#pragma once

#include <span>
#include <string_view>

#include "tenon/settings/setting_reader.hpp"
#include "tenon/settings/settings.hpp"

namespace tenon {

struct SettingSpec {
  enum class Shape {
    value,
    toggle,
    list,
    headers,  ///< A list, or a TOML table. This and `object` may hold keys, and are never shown.
    object,   ///< JSON, or a TOML table.
  };

  std::string_view key;               ///< As in TOML. The flag has `-` for `_`.
  std::string_view placeholder = {};  ///< For the help. `a|b|c` lists the choices.
  std::string_view help = {};
  std::string_view variable = {};
  std::string_view short_flag = {};
  Shape shape = Shape::value;
  /// Checks the value, and stores it or the default. Throws Error.
  void (*read)(const SettingReader& value, Settings& settings) = nullptr;

  std::string flag() const;
  /// Empty unless the setting takes one of a few fixed words.
  std::vector<std::string> choices() const;
};

std::span<const SettingSpec> setting_table();
/// The settings, and the options of the command line that are not settings.
std::vector<SettingSpec> all_options();
/// Null if there is none.
const SettingSpec* find_setting(std::string_view key);

/// `layers` are ordered by priority, the highest first. Throws Error.
Settings read_settings(const std::vector<SettingLayer>& layers, const Environment& environment);

/// The variables that hold a key or a token.
std::vector<std::string> key_variables();
/// Whether tenon reads this variable, and therefore takes it from a `.env`.
bool is_own_variable(std::string_view name);

/// The key under which a layer holds the JSON of its source's `mcpServers`.
inline constexpr const char* kServersKey = "mcp_servers";
inline constexpr std::int64_t kMinWindow = 1000;
inline constexpr std::int64_t kMaxWindow = 100'000'000;

}  // namespace tenon
