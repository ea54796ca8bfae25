#include "tenon/sandbox/host_proxy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/os/upstream_proxy.hpp"

namespace tenon {
namespace {

constexpr std::chrono::seconds kMaxHeadWait{30};
constexpr std::chrono::minutes kNameLifetime{5};
constexpr std::size_t kMaxNames = 1000;

void send_error(const Fd& client, std::string_view status, const std::string& message,
                const std::stop_token& stop) {
  send_all(client,
           fmt::format("HTTP/1.1 {}\r\nContent-Type: text/plain\r\nContent-Length: "
                       "{}\r\nConnection: close\r\n\r\n{}\n",
                       status, message.size() + 1, message),
           stop);
}

}  // namespace

HostProxy::HostProxy(HostRules rules, const SocketMaker& make)
    : rules_(std::move(rules)),
      server_(listen_on_loopback(0, make),
              [this](const Fd& client, const std::stop_token& stop) { serve(client, stop); }) {}

std::vector<HostFailure> HostProxy::failures() const {
  const std::lock_guard lock(mutex_);
  std::vector<HostFailure> all;
  all.reserve(failures_.size());
  for (const auto& [host, failure] : failures_) all.push_back(failure);
  return all;
}

void HostProxy::serve(const Fd& client, const std::stop_token& stop) {
  constexpr std::string_view kHeadEnd = "\r\n\r\n";
  const Deadline deadline = Clock::now() + kMaxHeadWait;
  std::string bytes;
  while (bytes.find(kHeadEnd) == std::string::npos && bytes.size() < ProxyRequest::kMaxHeadBytes) {
    const std::string more = receive_some(client, deadline, stop);
    if (more.empty()) return;
    bytes += more;
  }
  const std::size_t end = bytes.find(kHeadEnd);
  const auto request =
      end == std::string::npos ? std::nullopt : ProxyRequest::parse(bytes.substr(0, end));
  if (!request)
    return send_error(client, "400 Bad Request", "This is not a request for an HTTP proxy.", stop);
  try {
    forward(*request, std::string_view(bytes).substr(end + kHeadEnd.size()), client, stop);
  } catch (const Interrupted&) {
    throw;
  } catch (const HostRefused& error) {
    refuse(client, request->target, {error.what(), error.need}, "403 Forbidden", stop);
  } catch (const std::runtime_error& error) {
    const std::string message =
        fmt::format("{} is granted, but was not reached: {}", request->target.text(), error.what());
    refuse(client, request->target, {message}, "502 Bad Gateway", stop);
  }
}

void HostProxy::refuse(const Fd& client, const Authority& target, HostFailure failure,
                       std::string_view status, const std::stop_token& stop) {
  const std::string message = "tenon's sandbox: " + failure.message;
  {
    const std::lock_guard lock(mutex_);
    if (failures_.size() < kMaxFailures) failures_.emplace(target.host, std::move(failure));
  }
  send_error(client, status, message, stop);
}

std::vector<IpAddress> HostProxy::resolve_once(const std::string& host,
                                               const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto known = resolved_.find(host);
  if (known != resolved_.end() && Clock::now() < known->second.first) return known->second.second;
  lock.unlock();
  std::vector<IpAddress> addresses = resolve_host(host, stop);
  lock.lock();
  if (resolved_.size() == kMaxNames) resolved_.clear();
  resolved_[host] = {Clock::now() + kNameLifetime, addresses};
  return addresses;
}

/// `early` is what the client has sent after the head.
void HostProxy::forward(const ProxyRequest& request, std::string_view early, const Fd& client,
                        const std::stop_token& stop) {
  const Authority& target = request.target;
  rules_.require_granted(target);
  const auto upstream = UpstreamProxy::choose(rules_.environment, target, request.is_tunnel());
  const bool asks_upstream = upstream && upstream->speaks_http() && !request.is_tunnel();
  // Another proxy would obey a second request on the connection, so the first must have a known
  // end.
  if (asks_upstream && !request.body_bytes)
    throw std::runtime_error("a request through your proxy needs a Content-Length");
  // The user's proxy may know a name that this machine does not.
  const std::vector<IpAddress> addresses = rules_.addresses_of(
      target, [&](const std::string& host) { return resolve_once(host, stop); });
  if (addresses.empty() && !upstream) throw std::runtime_error("its name is unknown");
  Fd server;
  if (upstream)
    server = asks_upstream ? upstream->connect(stop) : upstream->open_tunnel(target, stop);
  else
    server = connect_to(addresses, target.port, stop);
  if (request.is_tunnel())
    send_all(client, "HTTP/1.1 200 Connection established\r\n\r\n", stop);
  else
    send_all(server,
             asks_upstream ? request.for_proxy(upstream->authorization()) : request.for_server(),
             stop);
  const std::size_t limit = request.is_tunnel() ? SIZE_MAX : request.body_bytes.value_or(SIZE_MAX);
  early = early.substr(0, limit);
  send_all(server, early, stop);
  relay(client, server, stop, limit - early.size());
}

}  // namespace tenon
