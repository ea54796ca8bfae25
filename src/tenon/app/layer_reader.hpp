#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/app/setting_table.hpp"

namespace tenon {

/// Reads settings by key from the strongest layer that has them. Borrows the layers. A bad value is
/// an Error that names its origin. Thread-safe.
class LayerReader {
 public:
  explicit LayerReader(const std::vector<SettingLayer>& layers) : layers_(layers) {}

  /// Null if the key is not set.
  const SettingValue* strongest(std::string_view key) const;

  std::string text(std::string_view key) const;
  std::string choice(std::string_view key, const std::vector<std::string>& choices,
                     const std::string& fallback = "") const;
  bool toggle(std::string_view key) const { return choice(key, {"true", "false"}) == "true"; }
  std::optional<std::int64_t> number(std::string_view key, std::int64_t least,
                                     std::int64_t most) const;
  std::vector<std::string> comma_list(std::string_view key) const;

  /// From every layer, the strongest first, each word with its origin.
  std::vector<SettingValue> every(std::string_view key) const;
  std::vector<std::string> gathered(std::string_view key) const;

  /// Each NAME in the keys `table.NAME.field`.
  std::set<std::string> names_under(std::string_view table) const;

  [[noreturn]] void reject(std::string_view key, std::string_view advice) const;

 private:
  const std::vector<SettingLayer>& layers_;
};

}  // namespace tenon
