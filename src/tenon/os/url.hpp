#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon {

struct Url {
  std::string scheme;
  std::string host;  ///< In lower case.
  std::string port;  ///< The scheme's default if the URL has none.

  bool is_loopback() const;
  bool operator==(const Url&) const = default;
};

/// Returns nothing unless `text` is a valid http or https URL.
std::optional<Url> parse_url(const std::string& text);

/// Where `reference` leads from `base`, which may be empty. Spaces and other characters that a URL
/// can't have are encoded. Returns nothing unless that is an http or https URL without a login.
std::optional<std::string> resolve_url(const std::string& base, std::string_view reference);

/// Decodes each %XX.
std::string unescape_url(std::string_view text);

/// Percent-encodes a path, and keeps its slashes.
std::string escape_path(std::string_view path);

/// Adds to the URL's path, before any query.
std::string with_path(std::string url, std::string_view path);

std::string without_final_slashes(std::string url);

}  // namespace tenon
