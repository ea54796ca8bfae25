#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon {

struct Url {
  std::string scheme;
  std::string host;  ///< In lower case.
  std::string port;  ///< The scheme's, if none is written.

  bool is_loopback() const;
  bool operator==(const Url&) const = default;
};

/// Where a URL points. Nothing unless it is a valid http or https URL.
std::optional<Url> parse_url(const std::string& text);

/// Percent-encodes all but the slashes.
std::string escape_path(std::string_view path);

std::string without_final_slashes(std::string url);

}  // namespace tenon
