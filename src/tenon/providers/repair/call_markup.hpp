// The forms in which models are trained to write one call. Pure.
#pragma once

#include <optional>
#include <string_view>

#include "tenon/core/message.hpp"

namespace tenon {

/// The call that all of `text` is: `{"name": ..., "arguments": {...}}`. If the text only starts so,
/// and never closes, the call's arguments are that text.
std::optional<ToolCall> call_in_json(std::string_view text);

struct MarkedCall {
  std::optional<ToolCall> call;  ///< Nothing for a tag that only wraps calls.
  std::size_t size;
};

/// The call in tags that `text` starts with. One that is unfinished takes the rest of the text,
/// which is then its arguments.
std::optional<MarkedCall> read_call_markup(std::string_view text);

}  // namespace tenon
