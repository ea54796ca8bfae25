#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tenon/core/need.hpp"

namespace tenon {

/// The head of a request to an HTTP proxy. A plain value.
struct ProxyRequest {
  static constexpr std::size_t kMaxHeadBytes = 65536;

  std::string method;
  Authority target;  ///< It always has a port.
  std::string path = {};
  std::string headers = {};                   ///< Those to pass on, with their line ends.
  std::optional<std::size_t> body_bytes = 0;  ///< Not set if the body is in chunks.

  /// Accepts CONNECT, and any method with an http URL. `head` has no empty line at its end.
  static std::optional<ProxyRequest> parse(std::string_view head);

  bool is_tunnel() const { return method == "CONNECT"; }

  /// The head to send to the server. Its Host is the target, whatever the client wrote.
  std::string for_server() const { return head_with(path, ""); }
  /// The head to send to another proxy. `authorization` is a header with its line end, or "".
  std::string for_proxy(std::string_view authorization) const;

 private:
  std::string host_header() const;
  std::string head_with(std::string_view url, std::string_view more_headers) const;
};

}  // namespace tenon
