#pragma once

#include <string>
#include <string_view>

#include "tenon/core/error.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"

namespace tenon {

/// The human part of an error body, in any service's shape.
std::string service_message(std::string_view body);

/// Whether an event of a stream, or the body of a 200, reports a failure.
bool is_error_event(const Json& event);

/// Throws an Error that classes the service's and says what to do about it: a TransientError if
/// another try may succeed. The status is 200 for an error that came inside a stream.
[[noreturn]] void throw_service_error(HttpResponse response, const Endpoint& endpoint = {});

}  // namespace tenon
