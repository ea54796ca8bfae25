// OpenAI Chat Completions, which most services and local servers speak.
#include <algorithm>
#include <array>

#include "tenon/providers/wire.hpp"

namespace tenon {
namespace {

constexpr std::array<std::string_view, 2> kReasoningFields = {"reasoning_content", "reasoning"};

Json chat_assistant_message(const Message& message) {
  Json json = {{"role", "assistant"}, {"content", message.text()}};
  for (const Reasoning* thought : message.all<Reasoning>()) {
    if (std::ranges::count(kReasoningFields, thought->field) == 0) continue;
    json[thought->field] = string_member(json, thought->field) + thought->text;
  }
  for (const ToolCall* call : message.all<ToolCall>()) {
    json["tool_calls"].push_back(
        {{"id", call->id},
         {"type", "function"},
         {"function", {{"name", call->name}, {"arguments", call->arguments}}}});
  }
  return json;
}

HttpRequest write_chat(const Endpoint& endpoint, const Request& request) {
  Json body = {{"model", endpoint.model},
               {"stream", true},
               {"stream_options", {{"include_usage", true}}},
               {"messages", chat_messages(request)}};
  if (sends_tools(endpoint, request)) {
    body["tools"] = chat_tools(request.tools);
    if (!request.may_call) body["tool_choice"] = "none";
  }
  if (!request.reply_schema.is_null()) {
    body["response_format"] = {
        {"type", "json_schema"},
        {"json_schema", {{"name", "reply"}, {"schema", request.reply_schema}}}};
  }
  const Quirks& quirks = endpoint.quirks;
  if (request.max_output_tokens) body[quirks.output_limit_field] = *request.max_output_tokens;
  if (quirks.temperature) body["temperature"] = *quirks.temperature;

  HttpRequest http{.url = endpoint.base_url + "/chat/completions", .json = to_text(body)};
  if (!endpoint.key.empty()) http.headers.push_back("Authorization: Bearer " + endpoint.key);
  return http;
}

class ChatReader final : public ReplyReader {
 public:
  explicit ChatReader(const EventSink& emit) : emit_(emit) {}

  void read(const Json& event) override {
    read_usage(member(event, "usage"));
    const Json& choices = array_member(event, "choices");
    if (choices.empty()) return;
    const Json& delta = member(choices.front(), "delta");
    read_reasoning(delta);
    read_text(string_member(delta, "content"));
    if (const std::string refusal = string_member(delta, "refusal"); !refusal.empty()) {
      refused_ = true;
      text_ += refusal;
    }
    for (const Json& call : array_member(delta, "tool_calls")) read_call(call);
    const std::string reason = string_member(choices.front(), "finish_reason");
    if (!reason.empty()) finish_reason_ = reason;
  }

  bool is_whole() const override { return !finish_reason_.empty() && finish_reason_ != "error"; }

  Reply finish() override {
    Reply reply{.usage = usage_};
    if (!reasoning_.text.empty()) reply.message.blocks.emplace_back(std::move(reasoning_));
    if (!text_.empty()) reply.message.blocks.emplace_back(Text{std::move(text_)});
    for (OpenCall& open : calls_) reply.message.blocks.emplace_back(std::move(open.call));
    if (finish_reason_ == "length") reply.ending = Reply::Ending::truncated;
    if (finish_reason_ == "content_filter" || refused_) reply.ending = Reply::Ending::refused;
    return reply;
  }

 private:
  struct OpenCall {
    std::optional<std::int64_t> index;
    ToolCall call = {};
  };

  void read_usage(const Json& usage) {
    if (!usage.is_object()) return;
    usage_ = {integer_member(usage, "prompt_tokens"), integer_member(usage, "completion_tokens"),
              std::max({integer_member(member(usage, "prompt_tokens_details"), "cached_tokens"),
                        integer_member(usage, "prompt_cache_hit_tokens"),  // DeepSeek
                        integer_member(usage, "cached_tokens")})};         // Kimi
  }

  void read_text(const std::string& text) {
    if (text.empty()) return;
    text_ += text;
    emit_(TextEvent{text});
  }

  void read_reasoning(const Json& delta) {
    for (const std::string_view field : kReasoningFields) {
      const std::string text = string_member(delta, field);
      if (text.empty()) continue;
      reasoning_.field = field;
      reasoning_.text += text;
      emit_(ReasoningEvent{text});
      return;  // Some hosts send the same text in both fields.
    }
  }

  void read_call(const Json& delta) {
    const Json& function = member(delta, "function");
    ToolCall& call = call_for(delta);
    // Some hosts repeat these in every delta, and some send them blank.
    if (call.id.empty()) call.id = string_member(delta, "id");
    if (call.name.empty()) call.name = string_member(function, "name");
    const Json& arguments = member(function, "arguments");
    call.arguments +=
        arguments.is_object() ? to_text(arguments) : string_member(function, "arguments");
  }

  /// The latest call that the delta's index and id, where it has them, agree with; else a new one.
  ToolCall& call_for(const Json& delta) {
    std::optional<std::int64_t> index;
    if (member(delta, "index").is_number_integer()) index = integer_member(delta, "index");
    const std::string id = string_member(delta, "id");
    const auto found = std::find_if(calls_.rbegin(), calls_.rend(), [&](const OpenCall& open) {
      return (!index || open.index == index) &&
             (id.empty() || open.call.id.empty() || open.call.id == id);
    });
    if (found != calls_.rend()) return found->call;
    calls_.push_back({index});
    return calls_.back().call;
  }

  const EventSink& emit_;
  Reasoning reasoning_;
  std::string text_;
  std::vector<OpenCall> calls_;
  std::string finish_reason_;
  bool refused_ = false;
  Usage usage_;
};

}  // namespace

Json chat_messages(const Request& request) {
  Json messages = Json::array();
  if (!request.system.empty())
    messages.push_back({{"role", "system"}, {"content", request.system}});
  for (const Message& message : request.messages) {
    if (message.role == Role::assistant) {
      messages.push_back(chat_assistant_message(message));
      continue;
    }
    for (const ToolResult* result : message.all<ToolResult>()) {
      messages.push_back(
          {{"role", "tool"}, {"tool_call_id", result->call_id}, {"content", result->content}});
    }
    const std::string text = message.text();
    if (!text.empty()) messages.push_back({{"role", "user"}, {"content", text}});
  }
  return messages;
}

Json chat_tools(std::span<const ToolSpec> tools) {
  Json json = Json::array();
  for (const ToolSpec& tool : tools) {
    json.push_back({{"type", "function"},
                    {"function",
                     {{"name", tool.name},
                      {"description", tool.description},
                      {"parameters", tool.parameters}}}});
  }
  return json;
}

WireFormat chat_format() {
  return {write_chat, [](const EventSink& emit) -> std::unique_ptr<ReplyReader> {
            return std::make_unique<ChatReader>(emit);
          }};
}

}  // namespace tenon
