#pragma once

#include <map>
#include <memory>

#include "tenon/sandbox/host_proxy.hpp"
#include "tenon/sandbox/landlock.hpp"
#include "tenon/sandbox/private_network.hpp"
#include "tenon/sandbox/users_setup.hpp"

namespace tenon {

using Bridges = std::vector<std::shared_ptr<TcpServer>>;

/// What carries one command's connections out of its sandbox, or into it. Each part works until its
/// last owner is gone.
struct Relays {
  std::shared_ptr<HostProxy> proxy;
  Bridges bridges;
};

/// Provides `network:HOST`, `port:N` and `publish:N`. Commands that name the same port share one
/// bridge. Borrows its arguments. Not thread-safe.
class RelayOpener {
 public:
  using Network = std::shared_ptr<PrivateNetwork>;

  /// `environment` is the user's, which may name a proxy.
  RelayOpener(const UsersSetup& setup, const Environment& environment,
              std::function<bool(const Need&)> is_denied)
      : setup_(setup), environment_(environment), is_denied_(std::move(is_denied)) {}

  /// Sets the variables that name the proxy. Throws ToolError if a port is in use.
  Relays open(const std::vector<Need>& needs, const Network& network, Environment& variables);

  /// Commands under Landlock are on the machine's network, so they get rules in place of bridges.
  Relays open_for_landlock(const std::vector<Need>& needs, std::optional<PortRules>& rules,
                           Environment& variables) const;

  /// The bridges of those `publish:N` among the needs behind which a server listens.
  Bridges serving(const std::vector<Need>& needs, const Network& network);

  bool is_published(int port) const { return is_open({Need::Kind::publish, std::to_string(port)}); }

  HostRules rules_for(std::vector<Authority> granted) const;

  /// Names the other hosts that a need covers, or returns "".
  std::string remark_on(const Need& need) const;

 private:
  bool is_open(const Need& need) const;
  std::shared_ptr<TcpServer> open_bridge(const Need& need, const Network& network);
  std::shared_ptr<HostProxy> open_proxy(const std::vector<Need>& needs, const SocketMaker& make,
                                        Environment& variables) const;

  const UsersSetup& setup_;
  const Environment& environment_;
  std::function<bool(const Need&)> is_denied_;
  std::map<std::string, std::weak_ptr<TcpServer>> bridges_;  ///< By the need's name.
};

/// Removes the variables that name the user's proxy, which a sandbox can't reach.
void forget_proxies(Environment& environment);

}  // namespace tenon
