// The request that a guided model gets. Pure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tenon/providers/guided/call_text.hpp"
#include "tenon/providers/guided/offer.hpp"

namespace tenon {

/// The answer is one more tool, with the argument `text`: "answer", unless that name is taken.
std::string answer_tool_name(std::span<const ToolSpec> tools);

/// Converts the tools and calls of `request` to text, and adds a reply schema, or for
/// `CallFormat::blocks` a grammar, that allows `offer`.
Request guided_request(const Request& request, std::span<const Messages> examples,
                       const Offer& offer, CallFormat format = CallFormat::json);

/// The `wire_fields` with which a reply is sent back as the model wrote it, so that the server need
/// not read it again. They are one JSON string, or "" if tenon would write the same.
std::string keep_written_text(const std::string& written, const ToolCall& meant,
                              std::span<const ToolSpec> tools, CallFormat format);

}  // namespace tenon
