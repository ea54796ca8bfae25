// How a guided model writes a call. Pure.
//
// It is the JSON in which open models are trained to write calls. A small model writes code badly
// inside a JSON string. So where the server takes a grammar, a tool's block argument comes last, as
// plain text, and ends the reply. Before it, the model has room to reason:
//
//   {"name": "save", "arguments": {"path": "a.py", "reasoning": "It stops early.", "content":
//   ```python
//   ...
//   ```
#pragma once

#include <optional>
#include <span>
#include <string>

#include "tenon/core/tool.hpp"

namespace tenon {

enum class CallFormat { json, blocks };

/// The argument in which the model reasons. The tool does not get it.
inline constexpr const char* kReasoningArgument = "reasoning";

/// The tool with a block that stands in for one which makes small changes, or else that tool
/// itself. The model may use either name: if the name that it wants is not allowed, it does nothing
/// at all.
const ToolSpec& rewriting_form(const ToolSpec& tool, std::span<const ToolSpec> tools);

std::string call_text(const ToolCall& call, std::span<const ToolSpec> tools, CallFormat format);

/// Returns nothing unless the text is one whole call, in either format.
std::optional<ToolCall> read_call_text(std::string_view text, std::span<const ToolSpec> tools);

/// Removes the reasoning from the arguments of a call, and returns it.
std::string take_reasoning(ToolCall& call, std::span<const ToolSpec> tools);

}  // namespace tenon
