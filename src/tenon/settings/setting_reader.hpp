#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/os/environment.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

struct SettingValue {
  std::vector<std::string> words;  ///< One, unless the setting is a list.
  std::string origin;              ///< For messages: the flag, the variable or the file.

  bool is_from_flag() const { return origin.starts_with("--"); }
};

/// What one source sets, by key.
using SettingLayer = std::map<std::string, SettingValue, std::less<>>;

/// Reads one setting from layers that are ordered by priority, the highest first. An invalid value
/// throws an Error that names its origin. Borrows the layers and the environment. Thread-safe.
class SettingReader {
 public:
  SettingReader(const std::vector<SettingLayer>& layers, std::string key,
                const Environment& environment)
      : layers_(layers), key_(std::move(key)), environment_(environment) {}

  // These use the first layer that has the setting.
  /// Null if the setting is not set.
  const SettingValue* value() const;
  std::string text() const;
  std::string path() const;
  std::string url() const;
  std::string choice(const std::vector<std::string>& choices,
                     const std::string& fallback = "") const;
  bool toggle() const { return choice({"true", "false"}) == "true"; }
  std::optional<std::int64_t> number(std::int64_t least, std::int64_t most) const;
  std::vector<std::string> comma_list() const;

  // These collect the values of all layers.
  std::vector<std::string> all() const;
  /// A flag's path is made absolute. Others stay as they are written.
  std::vector<fs::path> all_paths() const;
  std::vector<std::string> variable_names() const;
  /// The highest priority comes last.
  std::vector<std::string> headers() const;
  std::vector<Json> json_objects() const;

  [[noreturn]] void reject(std::string_view advice) const;

 private:
  /// Of the layers. The words of one layer always keep their order.
  enum class Order { strongest_first, strongest_last };

  /// Each word with its origin.
  std::vector<SettingValue> all_values(Order order = Order::strongest_first) const;

  const std::vector<SettingLayer>& layers_;
  std::string key_;
  const Environment& environment_;
};

}  // namespace tenon
