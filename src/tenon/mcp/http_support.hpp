// What the two transports over HTTP share.
#pragma once

#include <functional>
#include <thread>

#include "tenon/os/http.hpp"

namespace tenon::mcp {

/// Provides a token that is stopped at a deadline, on request, or when `outer` is stopped.
class StopTimer {
 public:
  StopTimer(Deadline deadline, const std::stop_token& outer)
      : link_(outer, [this] { fire(); }), thread_([this, deadline](const std::stop_token& closing) {
          try {
            wait_readable({}, deadline, closing);
            fire();
          } catch (const std::exception&) {  // It is no longer needed.
          }
        }) {}

  void fire() { source_.request_stop(); }
  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> link_;
  std::jthread thread_;
};

/// Where `reference` leads from `url`. Throws ToolError if that is another origin, because the
/// server's headers may hold a key.
std::string url_in_same_origin(const std::string& url, const std::string& reference);

/// Follows up to five redirects within the origin, and changes the request's URL to the last one.
HttpResponse send_within_origin(HttpClient& client, HttpRequest& request,
                                const std::stop_token& stop, const HttpClient::BodySink& sink = {});

/// Throws ToolError if the status means that a key is missing or wrong.
void require_authorised(long status);

}  // namespace tenon::mcp
