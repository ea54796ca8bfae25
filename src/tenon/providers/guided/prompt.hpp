// The request that a guided model gets. Pure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tenon/providers/guided/offer.hpp"

namespace tenon {

/// The answer is one more tool, with the argument `text`: "answer", unless that name is taken.
std::string answer_tool_name(std::span<const ToolSpec> tools);

/// Converts the tools and calls of `request` to text, and adds a reply schema that allows `offer`.
Request guided_request(const Request& request, std::span<const Messages> examples,
                       const Offer& offer);

}  // namespace tenon
