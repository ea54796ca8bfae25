#pragma once

#include <chrono>
#include <optional>

#include "tenon/os/http.hpp"

namespace tenon {

/// How long a service asks its client to wait, in a header or in its error's text.
std::optional<std::chrono::milliseconds> retry_hint(const HttpResponse& response);

}  // namespace tenon
