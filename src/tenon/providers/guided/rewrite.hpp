// A small model changes code better when it is asked in plain words than inside a call. So to
// rewrite short code, it first writes only the head of the call, which names the file:
//
//   {"name": "save", "arguments": {"path": "a.py",
//
// A second request shows that file and the task again, and asks for the block. If those two are all
// that the model has been told, it has nothing else: no tools, examples or history. The history
// keeps the two replies as one call. These functions are pure.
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

/// Returns nothing unless the head names short code that has been read since the last change. It
/// points into the request.
std::optional<std::string_view> code_to_rewrite(const Request& request, const CallHead& head);

/// What asks for the block.
std::string rewrite_prompt(const Request& request, const CallHead& head, std::string_view code);

/// Whether the history is only one prompt and one result, so that `rewrite_prompt` repeats it all.
bool is_self_contained(const Request& request);

/// A request with no messages or tools. Its system prompt keeps only what follows `agent_rules`,
/// such as the project's instructions.
Request without_history(const Request& request, std::string_view agent_rules);

/// The request that got the head, continued with the head.
Request with_head(Request first, const CallHead& head);

/// Continues one of those two with the prompt.
Request block_request(Request before, std::string prompt);

/// The reply to that request, from its first fence on.
std::string_view block_in(std::string_view reply);

/// Whether the reply's block is `code` again.
bool is_copy(std::string_view reply, std::string_view code);

}  // namespace tenon
