// The services that tenon knows. Their differences are described by data, not by code.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/providers/endpoint.hpp"

namespace tenon {

inline constexpr std::int64_t kDefaultWindow = 128'000;
inline constexpr std::string_view kLocalProvider = "local";

/// One address of a service. An API key is valid at only one address.
struct Site {
  std::string base_url;
  std::string key_variable;  ///< Empty if it takes no key.
  /// The variable that makes the vendor's SDK send its requests, and the key, to another URL.
  std::string url_variable = {};
};

struct Preset {
  std::string name;
  std::vector<Site> sites;  ///< The default first.
  std::string api = "chat";
  std::string model = {};  ///< If empty, the server's only model is used.
  std::int64_t window = kDefaultWindow;
  Quirks quirks = {};
  bool needs_key = true;
  std::vector<std::string> headers = {};
  std::vector<Json> extra_bodies = {};

  /// The site with the host and port of `url`, or null.
  const Site* site_at(const std::string& url) const;

  /// Returns the endpoint of the default site, without a key.
  Endpoint endpoint() const;
};

/// The built-in presets. They live as long as the program.
const std::vector<Preset>& presets();

/// These return null if no preset matches.
const Preset* find_preset(std::string_view name, std::span<const Preset> among = presets());
const Preset* find_preset_at(const std::string& url, std::span<const Preset> among = presets());

}  // namespace tenon
