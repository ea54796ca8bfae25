// The model, as the loop sees it.
#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "tenon/core/event.hpp"
#include "tenon/core/messages.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

// NOLINTNEXTLINE(bugprone-exception-escape): a null Json is made without throwing.
struct Request {
  std::string system;
  Messages messages;                     ///< Normalised.
  std::span<const ToolSpec> tools = {};  ///< Borrowed for the length of the request.
  bool may_call = true;                  ///< If false, `tools` only explains earlier calls.
  Json reply_schema = {};                ///< Internal. If not null, for constrained decoding.
  std::optional<std::int64_t> max_output_tokens = {};
  /// If not empty, the reply should call one of these. A provider may ignore this.
  std::vector<std::string> required_tools = {};
  /// Above 0, the same request was answered that many times before, and the reply should differ.
  int sample = 0;
  std::string grammar = {};  ///< Internal. In GBNF, in place of `reply_schema`.
};

struct Reply {
  enum class Ending { complete, truncated, refused };
  Message message = {Role::assistant, {}};
  Ending ending = Ending::complete;
  Usage usage = {};            ///< Of the request that it answers.
  Usage other_usage = {};      ///< Of any other requests that were needed.
  bool has_lost_call = false;  ///< Internal. With `truncated`: the server could not pass on a call.
};

/// Serves one request at a time.
class Provider {
 public:
  virtual ~Provider() = default;

  /// Blocks until the reply is whole, and emits its text and reasoning as they arrive.
  /// Throws Error, or Interrupted soon after `stop` is stopped.
  virtual Reply complete(const Request& request, const EventSink& emit,
                         const std::stop_token& stop) = 0;
};

}  // namespace tenon
