#pragma once

#include <chrono>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/error.hpp"
#include "tenon/os/environment.hpp"
#include "tenon/os/fd.hpp"
#include "tenon/os/ip_address.hpp"

namespace tenon {

/// Replaces the usual choice of a proxy, and the lookup of the host's name.
struct HttpRoute {
  std::string proxy;  ///< A URL, or "" to connect to the addresses.
  std::vector<IpAddress> addresses;
};

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers = {};  ///< "Name: value".
  std::optional<std::string> json = {};   ///< Makes the request a POST.
  bool deletes = false;                   ///< Makes it a DELETE.
  std::size_t resume_from = 0;            ///< Asks for the body from this byte on.
  bool follow_redirects = false;          ///< Authorization is never sent to another host.
  std::chrono::seconds max_silence{120};  ///< A sink may change it as the response arrives.
  std::function<void(const std::string& name, const std::string& value)> on_header =
      {};                               ///< Must not throw.
  std::optional<HttpRoute> route = {};  ///< Use a new client for it, since connections are kept.
  Deadline deadline = kNever;
  bool accepts_compression = false;
  std::string unix_socket = {};  ///< If set, it is connected to in place of the URL's host.
};

struct HttpResponse {
  long status = 0;
  std::string body;  ///< The bytes that no sink received, up to HttpClient::kMaxKeptBody.
  std::map<std::string, std::string> headers = {};  ///< By name, in lower case.

  bool ok() const { return status / 100 == 2; }
  std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

/// No connection was made.
class Unreachable : public TransientError {
 public:
  explicit Unreachable(const std::string& message) : TransientError(ErrorKind::network, message) {}
};

std::optional<std::time_t> parse_http_date(const std::string& text);

/// Keeps its connections open between requests. One request at a time.
class HttpClient {
 public:
  static constexpr std::size_t kMaxKeptBody = 16'000'000;
  static constexpr long kConnectSeconds = 30;

  /// Receives the body of a 2xx response as it arrives. If it throws, the request ends.
  using BodySink = std::function<void(long status, std::string_view bytes)>;

  /// Trusts the certificates that CURL_CA_BUNDLE or SSL_CERT_FILE names, else the system's.
  /// The process's proxy variables apply, but never to loopback.
  explicit HttpClient(const Environment& environment);
  ~HttpClient();

  /// Throws Interrupted, or an Error of kind `network` if no complete response arrives. That is a
  /// TransientError unless the cause is a certificate.
  HttpResponse send(const HttpRequest& request, const std::stop_token& stop,
                    const BodySink& sink = {});

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
  std::string certificates_;
};

}  // namespace tenon
