// The services that tenon knows. They differ by rows of data, never by code.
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

/// One address of a service. A key fits only one of them.
struct Site {
  std::string base_url;
  std::string key_variable;  ///< Empty if it takes no key.
  std::string url_variable =
      {};  ///< With which the vendor's own SDK is sent elsewhere, key and all.
};

struct Preset {
  std::string name;
  std::vector<Site> sites;  ///< The default first.
  std::string api = "chat";
  std::string model = {};  ///< Empty for the one that the server has.
  std::int64_t window = kDefaultWindow;
  Quirks quirks = {};
  bool needs_key = true;
  std::vector<std::string> headers = {};
  std::vector<Json> extra_bodies = {};

  /// The site with the host and port of `url`, or null.
  const Site* site_at(const std::string& url) const;

  /// At the default site, with no key.
  Endpoint endpoint() const;
};

/// The built-in ones, which last as long as the program.
const std::vector<Preset>& presets();

/// Null if there is none.
const Preset* find_preset(std::string_view name, std::span<const Preset> among = presets());
const Preset* find_preset_at(const std::string& url, std::span<const Preset> among = presets());

}  // namespace tenon
