#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tenon/core/error.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"

namespace tenon {

/// The service rejects signed reasoning from earlier replies. This happens if the tools, the system
/// prompt or the account have changed since it was signed.
class ReasoningRejected : public Error {
 public:
  using Error::Error;
};

/// The service does not accept the request as it is written, so another form of it may pass.
class RequestRefused : public Error {
 public:
  RequestRefused(ErrorKind kind, const std::string& message, const std::string& detail,
                 bool lacks_route)
      : Error(kind, message),
        detail_(std::make_shared<std::string>(detail)),
        lacks_route_(lacks_route) {}

  /// The service's own words, in lower case.
  std::string_view detail() const { return *detail_; }
  bool lacks_route() const { return lacks_route_; }

 private:
  std::shared_ptr<const std::string> detail_;  ///< An exception must be copied without throwing.
  bool lacks_route_;
};

/// Returns the human-readable message in an error body, in any service's format.
std::string service_message(std::string_view body);

/// Whether an event of a stream, or the body of a 200 response, reports a failure.
bool is_error_event(const Json& event);

/// Classifies the service's error and throws an Error that says what to do about it. That is a
/// TransientError if a retry may succeed. The status is 200 for an error inside a stream.
[[noreturn]] void throw_service_error(HttpResponse response, const Endpoint& endpoint = {});

/// How long a service asks its client to wait, in a header or in its error's text.
std::optional<std::chrono::milliseconds> retry_hint(const HttpResponse& response);

}  // namespace tenon
