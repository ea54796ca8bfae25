#include "tenon/sandbox/host_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tenon {
namespace {

/// A host with no port is granted on every port, so the need is that of the host alone.
Need need_for_host(const std::string& host) { return {Need::Kind::host, host}; }

}  // namespace

bool HostRules::is_granted(const Authority& target) const {
  return std::ranges::any_of(granted, [&](const Authority& one) { return one.covers(target); });
}

void HostRules::require_granted(const Authority& target) const {
  if (is_denied(target)) throw HostRefused(fmt::format("A --deny rule forbids {}", target.host));
  if (!is_granted(target))
    throw HostRefused(target.host + " is not granted", need_for_host(target.host));
}

std::vector<IpAddress> HostRules::addresses_of(const Authority& target,
                                               const Resolver& resolve) const {
  if (const auto literal = IpAddress::parse(target.host)) return {*literal};
  if (target.host == "localhost") return loopback_addresses();
  std::vector<IpAddress> all = resolve(target.host);
  if (all.empty()) return all;
  std::vector<IpAddress> usable = all;
  std::erase_if(usable, [&](const IpAddress& address) {
    const Authority literal{address.text(), target.port};
    return is_denied(literal) || (address.is_private() && !is_granted(literal));
  });
  if (!usable.empty()) return usable;
  const std::string address = all.front().text();
  if (is_denied({address, target.port}))
    throw HostRefused(fmt::format("A --deny rule forbids {}", address));
  throw HostRefused(fmt::format("{} leads to the private address {}", target.host, address),
                    need_for_host(address));
}

}  // namespace tenon
