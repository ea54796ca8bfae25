// Which hosts and addresses may be reached. The proxy for commands and the fetching of pages both
// obey this.
#pragma once

#include <functional>
#include <stdexcept>

#include "tenon/core/need.hpp"
#include "tenon/os/environment.hpp"
#include "tenon/os/ip_address.hpp"

namespace tenon {

struct HostRefused : std::runtime_error {
  explicit HostRefused(const std::string& message, std::optional<Need> wanted = {})
      : std::runtime_error(message), need(std::move(wanted)) {}
  std::optional<Need> need;  ///< The need that would grant it, if there is one.
};

/// A plain value. Members throw HostRefused.
struct HostRules {
  using Resolver = std::function<std::vector<IpAddress>(const std::string& host)>;

  std::vector<Authority> granted;
  /// Whether a deny rule forbids a host. It is called on several threads.
  std::function<bool(const Authority&)> is_denied;
  Environment environment;  ///< The user's, which may name a proxy.

  bool is_granted(const Authority& target) const;
  void require_granted(const Authority& target) const;

  /// Connect only to these, so that a name can't change after the check. A private address is among
  /// them only if it is granted itself. There are none if the name is unknown.
  std::vector<IpAddress> addresses_of(const Authority& target, const Resolver& resolve) const;
};

}  // namespace tenon
