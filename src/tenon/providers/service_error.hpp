#pragma once

#include <string>
#include <string_view>

#include "tenon/core/error.hpp"

namespace tenon {

/// The human part of an error body, in any service's shape.
std::string service_message(std::string_view body);

/// Classes a service's error, and says what to do about it. `status` is 200 for an error that
/// came inside a stream.
Error service_error(long status, std::string_view body);

}  // namespace tenon
