// A wire format: how a request is written, and how the streamed reply is read.
#pragma once

#include <memory>
#include <string_view>

#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"
#include "tenon/providers/wire/reply_reader.hpp"

namespace tenon {

/// A request without the conversation's messages.
struct Envelope {
  std::string url;
  Json body;
  std::vector<std::string> headers = {};
};

struct WireFormat {
  std::string_view name;  ///< As in `--api`.
  Envelope (*envelope)(const Endpoint& endpoint, const Request& request);
  const char* list_name;  ///< The field of the body that holds the messages.
  /// Converts a message to items of that list. `has_reasoned` carries over to the next message.
  std::vector<Json> (*items)(const Endpoint& endpoint, const Message& message, bool& has_reasoned);
  /// The reader borrows `emit`.
  std::unique_ptr<ReplyReader> (*reader)(const EventSink& emit);
};

/// Throws Error.
WireFormat wire_format(std::string_view name);

// OpenAI Chat Completions, which most services and local servers support.
Envelope chat_envelope(const Endpoint& endpoint, const Request& request);
std::vector<Json> chat_items(const Endpoint& endpoint, const Message& message, bool& has_reasoned);
std::unique_ptr<ReplyReader> chat_reader(const EventSink& emit);

// Anthropic Messages.
Envelope messages_envelope(const Endpoint& endpoint, const Request& request);
std::vector<Json> messages_items(const Endpoint& endpoint, const Message& message,
                                 bool& has_reasoned);
std::unique_ptr<ReplyReader> messages_reader(const EventSink& emit);

// OpenAI Responses, with nothing stored by the service.
Envelope responses_envelope(const Endpoint& endpoint, const Request& request);
std::vector<Json> responses_items(const Endpoint& endpoint, const Message& message,
                                  bool& has_reasoned);
std::unique_ptr<ReplyReader> responses_reader(const EventSink& emit);

/// The `messages` and `tools` of Chat Completions, which Ollama's own API shares.
Json chat_messages(const Endpoint& endpoint, const Request& request);
Json chat_tools(const Quirks& quirks, std::span<const ToolSpec> tools);

// Values of Reasoning::field that do not name a field of a Chat message. Sessions store them.
inline constexpr std::string_view kThinkTags = "think_tags";          ///< In the text itself.
inline constexpr std::string_view kContentPart = "content_part";      ///< Mistral's.
inline constexpr std::string_view kReasoningItem = "reasoning_item";  ///< Of Responses.
inline constexpr std::string_view kServerBlock = "server_block";      ///< Anthropic's own tools.

}  // namespace tenon
