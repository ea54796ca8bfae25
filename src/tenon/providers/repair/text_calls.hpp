// Calls that a model wrote into its text, because its server did not parse them. Pure.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/message.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

struct TextCalls {
  std::string text;  ///< What is left without them.
  /// They have no ids. The arguments of one that is cut off or malformed are not JSON, so it can't
  /// run.
  std::vector<ToolCall> calls = {};
};

/// Finds calls to `tools` outside code: `<tool_call>` with JSON, Qwen's XML and DeepSeek's DSML; or
/// the whole text as one call in JSON, bare or fenced.
TextCalls find_text_calls(std::string_view text, std::span<const ToolSpec> tools);

/// How much of a reply that is still being written is text for certain. `from` is an earlier answer
/// for the same reply, or 0.
std::size_t size_before_calls(std::string_view text, std::size_t from);

}  // namespace tenon
