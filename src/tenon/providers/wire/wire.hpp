// A wire format: how a request is written, and how the streamed reply is read.
#pragma once

#include <memory>
#include <string_view>

#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"
#include "tenon/providers/wire/reply_reader.hpp"

namespace tenon {

struct WireFormat {
  std::string_view name;  ///< As in `--api`.
  HttpRequest (*write)(const Endpoint& endpoint, const Request& request);
  /// The reader borrows `emit`.
  std::unique_ptr<ReplyReader> (*reader)(const EventSink& emit);
};

/// Throws Error.
WireFormat wire_format(std::string_view name);

// OpenAI Chat Completions, which most services and local servers speak.
HttpRequest write_chat(const Endpoint& endpoint, const Request& request);
std::unique_ptr<ReplyReader> chat_reader(const EventSink& emit);

// Anthropic Messages.
HttpRequest write_messages(const Endpoint& endpoint, const Request& request);
std::unique_ptr<ReplyReader> messages_reader(const EventSink& emit);

// OpenAI Responses, with nothing stored by the service.
HttpRequest write_responses(const Endpoint& endpoint, const Request& request);
std::unique_ptr<ReplyReader> responses_reader(const EventSink& emit);

/// The `messages` and `tools` of Chat Completions, which Ollama's own API shares.
Json chat_messages(const Endpoint& endpoint, const Request& request);
Json chat_tools(const Quirks& quirks, std::span<const ToolSpec> tools);

// The values of Reasoning::field that are not simply a field of a Chat message. They are stored.
inline constexpr std::string_view kThinkTags = "think_tags";          ///< In the text itself.
inline constexpr std::string_view kContentPart = "content_part";      ///< Mistral's.
inline constexpr std::string_view kReasoningItem = "reasoning_item";  ///< Of Responses.
inline constexpr std::string_view kServerBlock = "server_block";      ///< Anthropic's own tools.

}  // namespace tenon
