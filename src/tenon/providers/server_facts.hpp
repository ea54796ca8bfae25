// Queries to a self-hosted server. These functions block, and may throw Interrupted.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "tenon/os/environment.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"

namespace tenon {

/// Returns the id of the server's only model. Throws Error, with a list, if it has several or none.
std::string only_model(const Endpoint& endpoint, const Environment& environment,
                       const std::stop_token& stop);

/// Ollama drops messages silently, so it must be recognised at any address. This asks only a server
/// that uses plain HTTP, waits at most two seconds, and sends no key.
bool is_ollama_at(const std::string& base_url, HttpClient& client, const std::stop_token& stop);

/// Returns the context window of the endpoint's model, if the server reports it.
std::optional<std::int64_t> served_window(const Endpoint& endpoint, const Environment& environment,
                                          const std::stop_token& stop);

}  // namespace tenon
