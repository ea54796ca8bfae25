// Turns a handler's result into what its caller gets. Both forms are masked, valid UTF-8. Pure.

#pragma once

#include <cstdint>

#include "tenon/core/redactor.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

inline constexpr std::size_t kMaxScriptResultBytes = 64'000'000;
/// The part of a result's limit that is kept free for the notices after its text.
inline constexpr std::size_t kNoticeRoom = 400;

/// The most bytes that a model gets in one result: kMaxResultBytes, or a quarter of the window.
std::size_t result_limit(std::int64_t window_tokens);

/// The content becomes the text followed by the parts, in at most `max_bytes` besides any
/// instructions.
ToolResult render_for_model(ToolResult result, const CutNotice& cut_notice, std::size_t max_bytes,
                            const Redactor& redactor);

/// The content stays the handler's text alone, in at most kMaxScriptResultBytes.
ToolResult render_for_script(ToolResult result, const Redactor& redactor);

}  // namespace tenon
