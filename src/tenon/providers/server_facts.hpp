// What a server that the user runs can say about itself. These block, and throw Interrupted.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "tenon/os/environment.hpp"
#include "tenon/providers/endpoint.hpp"

namespace tenon {

/// The id of the server's one model. Throws Error, naming them, if it has several or none.
std::string only_model(const Endpoint& endpoint, const Environment& environment,
                       const std::stop_token& stop);

/// The window that the server gave the endpoint's model, if it says.
std::optional<std::int64_t> served_window(const Endpoint& endpoint, const Environment& environment,
                                          const std::stop_token& stop);

}  // namespace tenon
