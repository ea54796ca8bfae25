// The proxy that the user's own variables name.
#pragma once

#include "tenon/core/need.hpp"
#include "tenon/os/environment.hpp"
#include "tenon/os/fd.hpp"

namespace tenon {

/// A plain value. Members throw std::runtime_error, whose message has no password, or Interrupted.
class UpstreamProxy {
 public:
  /// Obeys `https_proxy` or `http_proxy`, `all_proxy` and `no_proxy`, in either letter case.
  /// Returns nothing if the target is reached directly.
  static std::optional<UpstreamProxy> choose(const Environment& environment,
                                             const Authority& target, bool is_tunnel);

  /// Returns a connection to `target` through the proxy.
  Fd open_tunnel(const Authority& target, const std::stop_token& stop) const;

  // Many HTTP proxies open tunnels only to port 443, and want other requests sent to themselves.
  bool speaks_http() const { return url_.starts_with("http://"); }
  Fd connect(const std::stop_token& stop) const;
  /// It may contain a password.
  const std::string& url() const { return url_; }
  /// A header with its line end, or "".
  std::string authorization() const;

 private:
  explicit UpstreamProxy(std::string url) : url_(std::move(url)) {}

  std::string url_;
};

}  // namespace tenon
