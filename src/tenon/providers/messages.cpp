// Anthropic Messages.
#include <map>

#include "tenon/providers/wire.hpp"

namespace tenon {
namespace {

/// Null for thinking that can't go back: another format's, or cut off before its signature.
Json thinking_block(const Reasoning& thought) {
  if (thought.signature.empty()) return nullptr;
  if (thought.field == "redacted_thinking") {
    return {{"type", "redacted_thinking"}, {"data", thought.signature}};
  }
  if (thought.field != "thinking") return nullptr;
  return {{"type", "thinking"}, {"thinking", thought.text}, {"signature", thought.signature}};
}

Json content_block(const Block& block) {
  return std::visit(Overloaded{[](const Text& text) -> Json {
                                 return {{"type", "text"}, {"text", text.text}};
                               },
                               [](const Reasoning& thought) { return thinking_block(thought); },
                               [](const ToolCall& call) -> Json {
                                 return {{"type", "tool_use"},
                                         {"id", call.id},
                                         {"name", call.name},
                                         {"input", parse_json(call.arguments)}};
                               },
                               [](const ToolResult& result) -> Json {
                                 return {{"type", "tool_result"},
                                         {"tool_use_id", result.call_id},
                                         {"content", result.content},
                                         {"is_error", result.outcome != Outcome::executed}};
                               }},
                    block);
}

Json block_messages(const Request& request) {
  Json messages = Json::array();
  for (const Message& message : request.messages) {
    Json content = Json::array();
    for (const Block& block : message.blocks) {
      if (Json json = content_block(block); !json.is_null()) content.push_back(std::move(json));
    }
    messages.push_back({{"role", message.role == Role::user ? "user" : "assistant"},
                        {"content", std::move(content)}});
  }
  return messages;
}

void mark_for_cache(Json& block) { block["cache_control"] = {{"type", "ephemeral"}}; }

/// The end of this request, for the next to read; and the end of the last, since the service looks
/// back only 20 blocks from a mark.
void mark_latest_for_cache(Json& messages) {
  int marks = 0;
  for (auto message = messages.rbegin(); message != messages.rend() && marks < 2; ++message) {
    if ((*message)["role"] != "user") continue;
    mark_for_cache((*message)["content"].back());
    ++marks;
  }
}

HttpRequest write_messages(const Endpoint& endpoint, const Request& request) {
  Json body = {
      {"model", endpoint.model},
      {"stream", true},
      {"max_tokens", request.max_output_tokens.value_or(endpoint.quirks.required_output_limit)}};
  if (sends_tools(endpoint, request)) {
    for (const ToolSpec& tool : request.tools) {
      body["tools"].push_back({{"name", tool.name},
                               {"description", tool.description},
                               {"input_schema", tool.parameters}});
    }
    if (!request.may_call) body["tool_choice"] = {{"type", "none"}};
  }
  if (!request.system.empty()) {
    body["system"].push_back(content_block(Text{request.system}));
    mark_for_cache(body["system"].back());  // It covers the tools too, and outlasts a compaction.
  }
  body["messages"] = block_messages(request);
  mark_latest_for_cache(body["messages"]);
  if (!request.reply_schema.is_null()) {
    body["output_config"]["format"] = {{"type", "json_schema"}, {"schema", request.reply_schema}};
  }
  if (endpoint.quirks.temperature) body["temperature"] = *endpoint.quirks.temperature;

  const std::string& base = endpoint.base_url;
  HttpRequest http{.url = base + (base.ends_with("/v1") ? "/messages" : "/v1/messages"),
                   .headers = {"anthropic-version: 2023-06-01"},
                   .json = to_text(body)};
  if (!endpoint.key.empty()) {  // Compatible hosts take one or the other.
    http.headers.push_back("x-api-key: " + endpoint.key);
    http.headers.push_back("Authorization: Bearer " + endpoint.key);
  }
  return http;
}

class MessagesReader final : public ReplyReader {
 public:
  explicit MessagesReader(const EventSink& emit) : emit_(emit) {}

  void read(const Json& event) override {
    const std::string type = string_member(event, "type");
    const std::int64_t index = integer_member(event, "index");
    if (type == "message_start") {
      read_usage(member(member(event, "message"), "usage"));
    } else if (type == "content_block_start") {
      start_block(index, member(event, "content_block"));
    } else if (type == "content_block_delta") {
      extend_block(index, member(event, "delta"));
    } else if (type == "message_delta") {
      stop_reason_ = string_member(member(event, "delta"), "stop_reason");
      read_usage(member(event, "usage"));
    }
  }

  bool is_whole() const override { return !stop_reason_.empty(); }

  Reply finish() override {
    Reply reply;
    for (auto& [index, block] : blocks_) {
      auto* call = std::get_if<ToolCall>(&block);
      if (call != nullptr && call->arguments.empty()) call->arguments = whole_inputs_[index];
      reply.message.blocks.push_back(std::move(block));
    }
    const std::int64_t cached = counts_["cache_read_input_tokens"];
    reply.usage = {counts_["input_tokens"] + counts_["cache_creation_input_tokens"] + cached,
                   counts_["output_tokens"], cached};
    if (stop_reason_ == "max_tokens" || stop_reason_ == "model_context_window_exceeded") {
      reply.ending = Reply::Ending::truncated;
    }
    if (stop_reason_ == "refusal") reply.ending = Reply::Ending::refused;
    return reply;
  }

 private:
  /// Counts are totals so far, and a later event may leave some out.
  void read_usage(const Json& usage) {
    for (const auto& [name, count] : usage.items()) {
      if (count.is_number_integer()) counts_[name] = count.get<std::int64_t>();
    }
  }

  void start_block(std::int64_t index, const Json& block) {
    const std::string type = string_member(block, "type");
    if (type == "text") {
      blocks_[index] = Text{};
    } else if (type == "thinking" || type == "redacted_thinking") {
      blocks_[index] = Reasoning{"", type, string_member(block, "data")};
    } else if (type == "tool_use") {
      blocks_[index] = ToolCall{string_member(block, "id"), string_member(block, "name"), ""};
      const Json& input = member(block, "input");
      whole_inputs_[index] = input.is_null() ? "{}" : to_text(input);
    }
    extend_block(index, block);
  }

  void extend_block(std::int64_t index, const Json& delta) {
    const auto found = blocks_.find(index);
    if (found == blocks_.end()) return;  // A kind of block that tenon has no use for.
    if (auto* text = std::get_if<Text>(&found->second)) {
      const std::string more = string_member(delta, "text");
      text->text += more;
      if (!more.empty()) emit_(TextEvent{more});
    } else if (auto* thought = std::get_if<Reasoning>(&found->second)) {
      const std::string more = string_member(delta, "thinking");
      thought->text += more;
      thought->signature += string_member(delta, "signature");
      if (!more.empty()) emit_(ReasoningEvent{more});
    } else if (auto* call = std::get_if<ToolCall>(&found->second)) {
      call->arguments += string_member(delta, "partial_json");
    }
  }

  const EventSink& emit_;
  std::map<std::int64_t, Block> blocks_;
  std::map<std::int64_t, std::string> whole_inputs_;  ///< For calls that get no deltas.
  std::map<std::string, std::int64_t> counts_;
  std::string stop_reason_;
};

}  // namespace

WireFormat messages_format() {
  return {write_messages, [](const EventSink& emit) -> std::unique_ptr<ReplyReader> {
            return std::make_unique<MessagesReader>(emit);
          }};
}

}  // namespace tenon
