#include "tenon/sandbox/relays.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// It keeps the network alive.
SocketMaker sockets_of(RelayOpener::Network network) {
  return [network = std::move(network)](bool is_v6) { return network->make_socket(is_v6); };
}

/// Programs reach loopback directly, unless it is granted as a host.
void use_proxy(Environment& environment, int port, bool has_loopback) {
  for (const char* name : {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"})
    environment[name] = fmt::format("http://127.0.0.1:{}", port);
  environment["no_proxy"] = environment["NO_PROXY"] = has_loopback ? "" : "localhost,127.0.0.1,::1";
  environment["NODE_USE_ENV_PROXY"] = "1";
  for (const char* name : {"MAVEN_OPTS", "GRADLE_OPTS"}) {  // Java ignores the usual variables.
    environment[name] += fmt::format(
        " -Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort={0} -Dhttps.proxyHost=127.0.0.1 "
        "-Dhttps.proxyPort={0} -Daether.connector.http.useSystemProperties=true",
        port);
  }
}

}  // namespace

Relays RelayOpener::open(const std::vector<Need>& needs, const Network& network,
                         Environment& variables) {
  Relays relays;
  for (const Need& need : needs) {
    if (need.kind == Need::Kind::port || need.kind == Need::Kind::publish)
      relays.bridges.push_back(open_bridge(need, network));
  }
  relays.proxy = open_proxy(needs, sockets_of(network), variables);
  return relays;
}

Relays RelayOpener::open_for_landlock(const std::vector<Need>& needs,
                                      std::optional<PortRules>& rules,
                                      Environment& variables) const {
  if (wants(needs, Need::Kind::network) || std::ranges::none_of(needs, &Need::is_relayed))
    return {};
  if (landlock_version() < kLandlockForPorts)
    throw ToolError(
        "Before Linux 6.7, Landlock can't grant a single host or port. Ask for the need "
        "\"network\".");
  Relays relays{open_proxy(needs, local_socket, variables), {}};
  rules.emplace();
  if (relays.proxy) rules->connect.push_back(relays.proxy->port());
  for (const Need& need : needs) {
    if (need.kind == Need::Kind::publish) rules->bind.push_back(std::stoi(need.target));
    if (need.kind == Need::Kind::port) rules->connect.push_back(std::stoi(need.target));
  }
  return relays;
}

std::shared_ptr<HostProxy> RelayOpener::open_proxy(const std::vector<Need>& needs,
                                                   const SocketMaker& make,
                                                   Environment& variables) const {
  std::vector<Authority> granted;
  for (const std::string& host : targets_of(needs, Need::Kind::host))
    std::ranges::move(setup_.hosts_with(Authority::parse(host).value()),
                      std::back_inserter(granted));
  if (granted.empty()) return nullptr;
  auto proxy = std::make_shared<HostProxy>(rules_for(granted), make);
  use_proxy(variables, proxy->port(), std::ranges::any_of(granted, is_loopback));
  return proxy;
}

HostRules RelayOpener::rules_for(std::vector<Authority> granted) const {
  const auto is_denied = [is_denied = is_denied_](const Authority& host) {
    return is_denied({Need::Kind::host, host.text()}) ||
           (is_loopback(host) && is_denied({Need::Kind::port, std::to_string(host.port)}));
  };
  return {std::move(granted), is_denied, environment_};
}

bool RelayOpener::is_open(const Need& need) const {
  const auto found = bridges_.find(need.name());
  return found != bridges_.end() && !found->second.expired();
}

std::shared_ptr<TcpServer> RelayOpener::open_bridge(const Need& need, const Network& network) {
  if (auto shared = bridges_[need.name()].lock()) return shared;
  const bool publishes = need.kind == Need::Kind::publish;
  // The two would pass each connection to each other for ever.
  if (is_open({publishes ? Need::Kind::port : Need::Kind::publish, need.target}))
    throw tool_error(
        "port:{0} and publish:{0} can't be used at the same time. Commands reach a job's port with "
        "no need.",
        need.target);
  const int port = std::stoi(need.target);
  SocketMaker near = sockets_of(network);
  SocketMaker far = local_socket;
  if (publishes) std::swap(near, far);
  try {
    auto bridge = std::make_shared<TcpServer>(
        listen_on_loopback(port, near),
        [far, port, network](const Fd& client, const std::stop_token& stop) {
          relay(client, connect_to(loopback_addresses(), port, stop, far), stop);
        });
    bridges_[need.name()] = bridge;
    return bridge;
  } catch (const std::system_error& error) {
    throw tool_error("{} can't be opened {}: {}. {}", need.name(),
                     publishes ? "on the user's machine" : "in the sandbox", error.code().message(),
                     publishes ? "Use another port."
                               : "If a job listens there, reach it with no need, or stop it.");
  }
}

Bridges RelayOpener::serving(const std::vector<Need>& needs, const Network& network) {
  Bridges found;
  for (const Need& need : needs) {
    if (need.kind != Need::Kind::publish || !network) continue;
    try {
      connect_to(loopback_addresses(), std::stoi(need.target), {}, sockets_of(network));
      found.push_back(open_bridge(need, network));
    } catch (const std::runtime_error&) {  // Nothing listens.
    }
  }
  return found;
}

std::string RelayOpener::remark_on(const Need& need) const {
  const auto host = need.kind == Need::Kind::host ? Authority::parse(need.target) : std::nullopt;
  if (!host) return "";
  std::vector<std::string> others;
  for (const Authority& other : setup_.hosts_with(*host)) others.push_back(other.text());
  others.erase(others.begin());
  return others.empty() ? "" : fmt::format("That includes {}.", join(others, ", "));
}

void forget_proxies(Environment& environment) {
  std::erase_if(environment, [](const auto& variable) {
    const std::string name = ascii_lower(variable.first);
    return name.ends_with("_proxy") &&
           (name.starts_with("http") || name.starts_with("npm_config_") ||
            contains(" all_proxy ftp_proxy pip_proxy cargo_http_proxy ", " " + name + " "));
  });
}

}  // namespace tenon
