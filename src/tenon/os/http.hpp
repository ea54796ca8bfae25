#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/environment.hpp"

namespace tenon {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers = {};  ///< "Name: value".
  std::optional<std::string> json = {};   ///< Makes the request a POST.
  std::size_t resume_from = 0;            ///< Asks for the body from this byte on.
  bool follow_redirects = false;          ///< Authorization never follows one to another host.
  std::chrono::seconds max_silence{120};
};

struct HttpResponse {
  long status = 0;
  std::string body;  ///< What no sink took, up to HttpClient::kMaxKeptBody.
  bool ok() const { return status / 100 == 2; }
};

/// Keeps its connections open between requests. One request at a time.
class HttpClient {
 public:
  static constexpr std::size_t kMaxKeptBody = 16'000'000;
  static constexpr long kConnectSeconds = 30;

  /// Gets the body of a 2xx response as it arrives. What it throws ends the request.
  using BodySink = std::function<void(long status, std::string_view bytes)>;

  /// Trusts the certificates that CURL_CA_BUNDLE or SSL_CERT_FILE names, else the system's.
  explicit HttpClient(const Environment& environment);
  ~HttpClient();

  /// Throws Error of kind `network` if no whole response comes, or Interrupted.
  HttpResponse send(const HttpRequest& request, const std::stop_token& stop,
                    const BodySink& sink = {});

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
  std::string certificates_;
};

}  // namespace tenon
