// Finds tool calls that are in a reply's text because the server did not parse them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/message.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

struct TextCalls {
  std::string text;  ///< The text without the calls.
  /// These have no ids. A truncated or malformed call has invalid JSON arguments, so it never runs.
  std::vector<ToolCall> calls = {};
};

/// Finds calls to `tools` outside code: `<tool_call>` with JSON, Qwen's XML and DeepSeek's DSML.
/// With `accepts_bare_json`, the whole text may also be one call in JSON, bare or fenced.
TextCalls find_text_calls(std::string_view text, std::span<const ToolSpec> tools,
                          bool accepts_bare_json);

/// Returns how many bytes of an unfinished reply cannot be part of a call. `from` is an earlier
/// result for the same reply, or 0.
std::size_t size_before_calls(std::string_view text, std::size_t from, bool accepts_bare_json);

/// Returns the size of the Markdown fenced block or code span that starts at `at`, or 0.
std::size_t code_size(std::string_view text, std::size_t at);

}  // namespace tenon
