// A wire format: how a request is written, and how the streamed reply is read.
#pragma once

#include <memory>
#include <string_view>

#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"

namespace tenon {

/// Builds one reply from the events of its stream, and emits text and reasoning on the way.
class ReplyReader {
 public:
  virtual ~ReplyReader() = default;
  virtual void read(const Json& event) = 0;

  /// False if the stream stopped before the reply did.
  virtual bool is_whole() const = 0;
  virtual Reply finish() = 0;
};

struct WireFormat {
  HttpRequest (*write)(const Endpoint& endpoint, const Request& request);
  /// The reader borrows `emit`.
  std::unique_ptr<ReplyReader> (*reader)(const EventSink& emit);
};

WireFormat chat_format();      ///< OpenAI Chat Completions.
WireFormat messages_format();  ///< Anthropic Messages.

/// By its name in `--api`. Throws Error.
WireFormat wire_format(std::string_view name);

/// The `messages` and `tools` of Chat Completions, which Ollama's own API shares.
Json chat_messages(const Request& request);
Json chat_tools(std::span<const ToolSpec> tools);

/// A service with no `tool_choice` is kept from calling tools by not being told of them.
inline bool sends_tools(const Endpoint& endpoint, const Request& request) {
  return !request.tools.empty() && (request.may_call || endpoint.quirks.has_tool_choice);
}

}  // namespace tenon
