#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// An IPv6 address, or an IPv4 address in its mapped form. A plain value.
struct IpAddress {
  std::array<std::uint8_t, 16> bytes = {};

  /// Accepts only the standard notations, so "127.1" is not an address.
  static std::optional<IpAddress> parse(const std::string& text);
  std::string text() const;

  bool is_v4() const { return is_within("::ffff:0:0/96"); }
  /// `range` is like "10.0.0.0/8". Returns false if it is malformed.
  bool is_within(std::string_view range) const;
  bool is_loopback() const { return is_within("127.0.0.0/8") || is_within("::1/128"); }
  /// Whether it leads to this machine or to a local network, and not to the internet.
  bool is_private() const;
  bool operator==(const IpAddress&) const = default;
};

/// 127.0.0.1 and ::1.
std::vector<IpAddress> loopback_addresses();

/// Returns none if the name is unknown, or after 30 seconds. Throws Interrupted.
std::vector<IpAddress> resolve_host(const std::string& host, const std::stop_token& stop);

}  // namespace tenon
