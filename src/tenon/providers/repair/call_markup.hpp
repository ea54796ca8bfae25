// Parsers for the text formats in which models are trained to write a tool call.
#pragma once

#include <optional>
#include <string_view>

#include "tenon/core/message.hpp"

namespace tenon {

/// Parses the whole of `text` as `{"name": ..., "arguments": {...}}`. If the object is never
/// closed, the call's arguments are the raw text.
std::optional<ToolCall> call_in_json(std::string_view text);

struct MarkedCall {
  std::optional<ToolCall> call;  ///< Empty for a tag that only wraps calls.
  std::size_t size;
};

/// Parses the tagged call at the start of `text`. An unfinished call consumes the rest of the text,
/// which becomes its arguments.
std::optional<MarkedCall> read_call_markup(std::string_view text);

}  // namespace tenon
