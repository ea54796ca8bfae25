#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/ip_address.hpp"
#include "tenon/sandbox/hints.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

constexpr std::string_view kNoRoute =
    "name resolution|t resolve host|t resolve proxy|to resolve host|failed to resolve '|failed to "
    "resolve address|failure resolving|network is "
    "unreachable|enetunreach|enotfound|eai_again|unknownhost|"
    "unknown host|dns error|failed to lookup|name or service not known|dial udp|no such "
    "host|域名解析|无法解析|网络不可达";
constexpr std::string_view kNoServer =
    "refused|econnrefused|failed to connect|not connect|t connect|unable to connect|error "
    "connecting|connection "
    "error|no response|"
    "connection failed|fetch failed|cannot assign requested|拒绝连接";
constexpr std::string_view kNoSockets =
    "operation not permitted|permission denied|eperm|eacces|不允许的操作";
constexpr std::string_view kHostCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
constexpr std::size_t kMaxHosts = 3;

/// The whole numbers in a text that could be ports.
std::set<int> numbers_in(std::string_view text) {
  std::set<int> numbers;
  for (auto at = text.find_first_of("0123456789"); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of("0123456789", at);
    const bool is_port = at > 0 && contains(": =p", text.substr(at - 1, 1)) &&
                         (end == std::string_view::npos || text[end] != '.' || end - at > 3);
    if (const auto port = parse_port(text.substr(at, end - at)); port && is_port && *port >= 80)
      numbers.insert(*port);
    at = text.find_first_of("0123456789", end);
  }
  return numbers;
}

std::vector<Authority> hosts_of_urls(std::string_view text) {
  std::vector<Authority> hosts;
  for (const std::string& url : urls_in(text)) {
    if (const auto host = authority_of(url)) hosts.push_back(*host);
  }
  return hosts;
}

/// The hosts in the lines that report the failure.
std::vector<Authority> failing_hosts(std::string_view output) {
  std::vector<Authority> hosts;
  for (const std::string_view line : split_lines(output)) {
    if (!has_sign(line, kNoRoute) && !has_sign(line, kNoServer)) continue;
    std::ranges::move(hosts_of_urls(line), std::back_inserter(hosts));
    for (const std::string_view lead :
         {"host='", "resolve host: ", "resolve '", "EAI_AGAIN ", "ENOTFOUND ", "lookup ",
          "connect to ", "UnknownHostException: "}) {
      if (!contains(line, lead)) continue;
      const std::string_view rest = line.substr(line.find(lead) + lead.size());
      const auto host = Authority::parse(rest.substr(0, rest.find_first_not_of(kHostCharacters)));
      if (host && contains(host->host, ".")) hosts.push_back(*host);
    }
  }
  return hosts;
}

/// Where the first package manager in the command downloads from.
std::vector<Authority> package_hosts(const UsersSetup& setup, std::string_view command) {
  for (const Ecosystem& ecosystem : ecosystems()) {
    if (ecosystem.settings.empty() || ecosystem.hosts.empty() || !is_used_by(ecosystem, command))
      continue;
    std::vector<Authority> hosts = setup.mirrors_of(ecosystem);
    if (hosts.empty()) hosts.push_back({std::string(words_of(ecosystem.hosts).front())});
    return hosts;
  }
  return {};
}

std::vector<Withheld> withheld_hosts(const Confinement& confinement, FailedCommand failed) {
  const Withheld everything{"the network", Need{Need::Kind::network}};
  // With a host granted, a program that still finds no route does not use the proxy.
  if (wants(confinement.rights.needs, Need::Kind::host) || contains(failed.output, "ssh: "))
    return {everything};
  for (std::vector<Authority> hosts :
       {failing_hosts(failed.output), hosts_of_urls(failed.command),
        package_hosts(confinement.setup, failed.command), hosts_of_urls(failed.output)}) {
    std::erase_if(hosts, is_loopback);
    std::vector<Withheld> found;
    for (const Authority& host : hosts) {
      Withheld server = withheld_server(host);
      if (found.size() < kMaxHosts && std::ranges::count(found, server.need, &Withheld::need) == 0)
        found.push_back(std::move(server));
    }
    if (!found.empty()) return found;
  }
  return {everything};
}

/// Whether a stand-in has a URL with that port, in which the password was replaced.
bool has_hidden_password(const Confinement& confinement, int port) {
  const auto has_url = [&](std::string_view line) {
    return contains(line, fmt::format("{}@", kStandInMark)) &&
           contains(line, fmt::format(":{}", port));
  };
  return !wants(confinement.rights.needs, Need::Kind::secrets) &&
         std::ranges::any_of(confinement.guards, [&](const Guard& guard) {
           return guard.grant.content &&
                  std::ranges::any_of(split_lines(*guard.grant.content), has_url);
         });
}

/// Only ports on which something listens on the user's machine.
std::vector<Withheld> withheld_ports(const Confinement& confinement, FailedCommand failed) {
  std::set<int> named = numbers_in(failed.command);
  for (const std::string_view line : split_lines(failed.output)) {
    if (has_sign(line, kNoServer) || has_sign(line, "localhost|127.0.0.1|::1"))
      named.merge(numbers_in(line));
  }
  for (const Authority& mirror : package_hosts(confinement.setup, failed.command)) {
    if (is_loopback(mirror)) named.insert(mirror.port);
  }
  // Many programs do not say where they tried to connect, and took that from `.env`.
  for (const Guard& guard : named.empty() ? confinement.guards : Guards()) {
    if (guard.grant.content && !is_blank(failed.output))
      named.merge(numbers_in(*guard.grant.content));
  }
  std::vector<Withheld> found;
  for (const int port : listening_ports()) {
    const Need need{Need::Kind::port, std::to_string(port)};
    if (named.contains(port) && !confinement.is_own_port(port) &&
        std::ranges::count(confinement.rights.needs, need) == 0) {
      found.push_back(withheld_server({"localhost", port}));
      if (has_hidden_password(confinement, port))
        found.push_back({"the password in .env", Need{Need::Kind::secrets}});
    }
  }
  return found;
}

}  // namespace

Withheld withheld_server(const Authority& server) {
  if (!is_loopback(server)) return {"the host " + server.host, Need{Need::Kind::host, server.host}};
  const int port = server.port == 0 ? 80 : server.port;
  return {fmt::format("port {} of the user's machine", port),
          Need{Need::Kind::port, std::to_string(port)}};
}

std::vector<Withheld> withheld_network(const Confinement& confinement, FailedCommand failed) {
  if (wants(confinement.rights.needs, Need::Kind::network)) return {};
  const bool has_no_sockets = confinement.rights.tier == Tier::landlock &&
                              has_sign(failed.output, kNoSockets) &&
                              has_sign(failed.output, "socket|connect|bind|listen|urlopen|dial ");
  const bool is_silent = is_blank(failed.output);
  const bool has_no_server = has_sign(failed.output, kNoServer);
  const bool misses_host = has_no_server && !wants(confinement.rights.needs, Need::Kind::host) &&
                           !std::ranges::all_of(failing_hosts(failed.output), is_loopback);
  if (!misses_host && (has_no_server || contains(failed.output, "(from versions: none)") ||
                       has_no_sockets || is_silent)) {
    if (std::vector<Withheld> ports = withheld_ports(confinement, failed); !ports.empty())
      return ports;
  }
  // `curl -s` prints nothing, and says little about an address that has no route.
  const bool misses_url = (is_silent || has_no_server) && has_sign(failed.command, "curl |wget ") &&
                          !wants(confinement.rights.needs, Need::Kind::host) &&
                          !std::ranges::all_of(hosts_of_urls(failed.command), is_loopback);
  const bool misses_index = contains(failed.output, "(from versions: none)") &&
                            !contains(failed.command, "--no-index") &&
                            std::ranges::none_of(confinement.rights.needs, &Need::is_relayed);
  if (has_no_sockets || misses_index || misses_host || misses_url ||
      has_sign(failed.output, kNoRoute))
    return confinement.host_failures.empty() ? withheld_hosts(confinement, failed)
                                             : std::vector<Withheld>();
  return {};
}

}  // namespace tenon
