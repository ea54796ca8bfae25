// The texts of a compaction. Pure.
#pragma once

#include <span>
#include <string>

#include "tenon/core/entry.hpp"
#include "tenon/core/provider.hpp"

namespace tenon {

/// Asks for a summary of `older` in about `summary_tokens`. It offers no tools, and takes at most
/// `max_tokens` itself.
Request summary_request(std::span<const Entry> older, std::int64_t max_tokens,
                        std::int64_t summary_tokens);

/// What the user said among `entries`, as complete as `max_tokens` allows; "" if there is nothing.
/// The prompt numbered `except` and the interjections after it are left out, as they stay in view.
std::string earlier_prompts(std::span<const Entry> entries, std::int64_t except,
                            std::int64_t max_tokens);

/// The latest result among `entries` of each tool that outlasts a compaction; "" if there is none.
std::string lasting_results(std::span<const Entry> entries, std::span<const ToolSpec> tools,
                            std::int64_t max_tokens);

}  // namespace tenon
