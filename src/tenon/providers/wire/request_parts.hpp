// What the wire formats' requests have in common. Pure.
#pragma once

#include <string>
#include <vector>

#include "tenon/providers/wire/wire.hpp"

namespace tenon {

/// A service with no `tool_choice` is kept from calling tools by not being told of them.
inline bool sends_tools(const Endpoint& endpoint, const Request& request) {
  return !request.tools.empty() && (request.may_call || endpoint.quirks.has_tool_choice);
}

/// Signatures are good only with the model that made them.
inline bool is_from(const Endpoint& endpoint, const Message& message) {
  return message.model.empty() || message.model == endpoint.model;
}

/// A tool's schema in a form that the service takes. It may allow more than the tool does.
Json portable_schema(const Quirks& quirks, Json schema);

/// `headers`, then the key and the endpoint's own headers.
std::vector<std::string> headers_for(const Endpoint& endpoint, std::vector<std::string> headers);

/// Adds the key, and applies the service's rules and then the user's settings.
void complete_envelope(const Endpoint& endpoint, Envelope& envelope);

}  // namespace tenon
