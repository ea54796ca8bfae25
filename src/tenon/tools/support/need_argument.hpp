#pragma once

#include "tenon/core/need.hpp"
#include "tenon/sandbox/areas.hpp"

namespace tenon {

inline constexpr std::size_t kMaxNeeds = 100;

/// Checks the needs that a model has named, and returns each once, in the form that rules match.
/// Throws ToolError.
std::vector<Need> parse_needs(const std::vector<std::string>& names, const Areas& areas);

}  // namespace tenon
