// Every setting, once: the flags, the variables and the TOML keys all come from this table.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

struct SettingSpec {
  enum class Shape { value, list, toggle };
  std::string_view key;         ///< As in TOML. The flag has `-` for `_`.
  std::string_view short_flag;  ///< Or "".
  std::string_view variable;    ///< Or "".
  std::string_view placeholder;
  std::string_view help;
  Shape shape = Shape::value;

  std::string flag() const;
};

std::span<const SettingSpec> setting_table();

/// The variables that hold a key or a token.
std::vector<std::string> key_variables();

/// Whether tenon reads this variable, and so takes it from a `.env`.
bool is_own_variable(std::string_view name);

/// In a layer, the JSON of a source's `mcpServers`.
inline constexpr const char* kServersKey = "mcp_servers";

struct SettingValue {
  std::vector<std::string> words;  ///< One, unless the setting is a list.
  std::string origin;              ///< For messages: the flag, the variable or the file.
};

/// What one source sets, by key.
using SettingLayer = std::map<std::string, SettingValue, std::less<>>;

/// Of a setting whose placeholder is `a|b|c`.
std::vector<std::string> choices_of(std::string_view key);

}  // namespace tenon
