#pragma once

#include <map>
#include <mutex>

#include "tenon/os/environment.hpp"
#include "tenon/os/tcp.hpp"
#include "tenon/sandbox/host_rules.hpp"
#include "tenon/sandbox/proxy_request.hpp"

namespace tenon {

/// Why the proxy did not connect to a host.
struct HostFailure {
  std::string message;
  std::optional<Need> need = {};  ///< The need that would grant it, if there is one.
};

/// The HTTP proxy behind `network:HOST`. It serves on threads of its own. Thread-safe.
class HostProxy {
 public:
  static constexpr std::size_t kMaxFailures = 10;

  /// Listens on a free port of the network that `make` gives sockets of.
  HostProxy(HostRules rules, const SocketMaker& make);

  int port() const { return server_.port(); }
  /// One for each host.
  std::vector<HostFailure> failures() const;

 private:
  void serve(const Fd& client, const std::stop_token& stop);
  void forward(const ProxyRequest& request, std::string_view early, const Fd& client,
               const std::stop_token& stop);
  std::vector<IpAddress> resolve_once(const std::string& host, const std::stop_token& stop);
  void refuse(const Fd& client, const Authority& target, HostFailure failure,
              std::string_view status, const std::stop_token& stop);

  const HostRules rules_;
  mutable std::mutex mutex_;
  std::map<std::string, HostFailure> failures_;
  std::map<std::string, std::pair<Deadline, std::vector<IpAddress>>> resolved_;
  TcpServer server_;  ///< Last, so that its threads end first.
};

}  // namespace tenon
