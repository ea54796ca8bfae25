// The parts of a request that all wire formats share.
#pragma once

#include <string>
#include <vector>

#include "tenon/providers/wire/portable_schema.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {

/// If a service has no `tool_choice`, the only way to forbid calls is to omit the tools.
inline bool sends_tools(const Endpoint& endpoint, const Request& request) {
  return !request.tools.empty() && (request.may_call || endpoint.quirks.has_tool_choice);
}

/// Signatures are valid only for the model that made them.
inline bool is_from(const Endpoint& endpoint, const Message& message) {
  return message.model.empty() || message.model == endpoint.model;
}

std::string data_url(const Image& image);

/// The caller's, or else tenon's own where the service needs one.
std::optional<std::int64_t> output_limit_for(const Endpoint& endpoint, const Request& request);

/// The effort that a rule puts in place of the user's when there are tools, or "".
std::string forced_effort(const Endpoint& endpoint);

bool uses_cache_marks(const Endpoint& endpoint);

/// Some services want a name to start with a letter. Rules and events keep the tool's own name.
std::string wire_name(const std::string& tool);

/// Returns `headers`, followed by the key and the endpoint's own headers.
std::vector<std::string> headers_for(const Endpoint& endpoint, std::vector<std::string> headers);

/// Adds the key, and applies the service's rules and then the user's settings.
void complete_envelope(const Endpoint& endpoint, Envelope& envelope);

/// For `Request::sample`: raises a low temperature, and changes a fixed seed. Otherwise a hosted
/// service samples anyway, and many of its models refuse a temperature.
void vary_sampling(const Request& request, Json& body);

}  // namespace tenon
