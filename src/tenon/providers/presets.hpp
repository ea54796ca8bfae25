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
  std::string label = {};
  std::string messages_url = {};  ///< Where it takes the Messages format, if that is elsewhere.
  std::string model = {};         ///< If it differs from the preset's.
  /// Its variable chooses the provider only if no primary one is set. So a provider that is added
  /// to tenon does not change the choice for a user who has keys for both.
  bool is_secondary = false;
  bool takes_only_bearer = false;
  bool is_old_address = false;  ///< It is recognised, but not suggested.

  std::string url_for(std::string_view api) const {
    return api == "messages" && !messages_url.empty() ? messages_url : base_url;
  }
};

struct Preset {
  std::string name;
  std::vector<Site> sites;  ///< The default first.
  std::string api = "chat";
  std::string model = {};                ///< If empty, the server's only model is used.
  std::int64_t window = kDefaultWindow;  ///< For a model that is not known by its name.
  Quirks quirks = {};
  bool needs_key = true;
  std::vector<std::string> headers = {};
  std::vector<Json> extra_bodies = {};

  std::vector<std::string> model_variables = {};  ///< The first that is set names the model.
  std::string hosts = {};         ///< Patterns for a service with a host for each customer.
  std::string default_path = {};  ///< For a URL that has none.
  std::string other_api = {};     ///< To try if the server lacks `api`.
  bool has_users_window = false;  ///< `window` then counts for every model.

  /// A line for each site but the endpoint's own.
  std::string other_sites(const Endpoint& endpoint) const;

  /// The site with the host and port of `url`, and of those the one with its path. Or null.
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
