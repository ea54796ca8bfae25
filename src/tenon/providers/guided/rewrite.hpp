// A small model changes code better when it is asked in plain words than inside a call. So to
// rewrite short code, it first writes only the head of the call, which names the file:
//
//   {"name": "save", "arguments": {"path": "a.py",
//
// A second request shows that file and the task again, and asks for the block. The history keeps
// the two replies as one call. These functions are pure.
#pragma once

#include <optional>
#include <string>

#include "tenon/core/provider.hpp"

namespace tenon {

struct CallHead {
  std::string text;            ///< With no comma at its end.
  std::string block_argument;  ///< Its name.
  Json arguments;

  /// The text of the whole call.
  std::string with_block(std::string_view block) const;
};

/// Returns nothing unless the text is the head of a call that takes a block.
std::optional<CallHead> read_call_head(std::string_view text, std::span<const ToolSpec> tools);

/// What asks for the block. Returns nothing unless the head names short code that has been read
/// since the last change.
std::optional<std::string> rewrite_prompt(const Request& request, const CallHead& head);

/// The request that got the head, continued with that prompt.
Request block_request(Request first, const CallHead& head, std::string prompt);

}  // namespace tenon
