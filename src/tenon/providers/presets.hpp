// The services that tenon knows. They differ by rows of data, never by code.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/providers/endpoint.hpp"

namespace tenon {

inline constexpr std::int64_t kDefaultWindow = 128'000;
inline constexpr std::string_view kLocalProvider = "local";

struct Preset {
  std::string name;
  std::string key_variable;  ///< Empty if it needs no key.
  Endpoint endpoint;         ///< With the default model, and no key.
  std::int64_t window = kDefaultWindow;
};

const std::vector<Preset>& presets();

/// Null if there is none. The pointers last as long as the program.
const Preset* find_preset(std::string_view name);
const Preset* find_preset_at(const std::string& url);

}  // namespace tenon
