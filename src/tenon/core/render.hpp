// Turns a handler's result into what its caller gets. Both forms are masked, valid UTF-8. Pure.

#pragma once

#include <cstdint>

#include "tenon/core/redactor.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

inline constexpr std::size_t kMaxScriptResultBytes = 100'000'000;
/// What a handler may make for a script. It is more, so that a result that is too long is noticed.
inline constexpr std::size_t kScriptResultRoom = kMaxScriptResultBytes + 1'000'000;
/// The part of a result's limit that is kept free for the notices after its text.
inline constexpr std::size_t kNoticeRoom = 400;

/// The most bytes that a model gets in one result: kMaxResultBytes, or a quarter of the window.
std::size_t result_limit(std::int64_t window_tokens);

/// The content becomes the text followed by the parts, in at most `max_bytes` besides any
/// instructions.
ToolResult render_for_model(ToolResult result, const CutNotice& cut_notice, std::size_t max_bytes,
                            const Redactor& redactor);

/// Throws ToolError past kMaxScriptResultBytes, because a script would take a part for the whole.
void require_script_size(std::string_view content);

/// The content stays the handler's text alone.
ToolResult render_for_script(ToolResult result, const Redactor& redactor);

}  // namespace tenon
