// Estimates of size in tokens. They are slightly higher than common tokenizers give. Pure.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenon/core/provider.hpp"

namespace tenon {

std::int64_t estimate_tokens(std::string_view text);
std::int64_t estimate_tokens(const Message& message);
std::int64_t estimate_tokens(const Request& request);

/// `text`, or its two ends with a mark between them, in about `max_tokens`.
std::string within_tokens(std::string_view text, std::int64_t max_tokens);

}  // namespace tenon
