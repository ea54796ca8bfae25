#include <fmt/format.h>

#include "tenon/core/images.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/model_facts.hpp"
#include "tenon/providers/wire/request_parts.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

std::string chat_call_id(const Quirks& quirks, const std::string& id) {
  constexpr std::size_t kSize = 9;
  const bool fits = id.size() == kSize && id.find_first_of("_-") == std::string::npos;
  return fits || !quirks.needs_short_ids ? id : sha256(id).substr(0, kSize);
}

Json text_parts(const std::string& text) {
  return Json::array({{{"type", "text"}, {"text", text}}});
}

void add_in_original_field(const Reasoning& thought, Json& json) {
  const std::string content = string_member(json, "content");
  if (thought.field == kReasoningDetails) {
    json[thought.field] = try_parse_json(thought.signature).value_or(Json::array());
  } else if (thought.field == kThinkTags) {
    json["content"] = fmt::format("<think>\n{}\n</think>\n\n{}", thought.text, content);
  } else if (thought.field == "reasoning_content" || thought.field == "reasoning") {
    json[thought.field] = string_member(json, thought.field) + thought.text;
  }
}

void add_reasoning(const Endpoint& endpoint, const Message& message, Json& json) {
  const std::optional<std::string>& field = endpoint.quirks.reasoning_field;
  const bool is_own = is_from(endpoint, message);
  std::string unsigned_text;
  for (const Reasoning* thought : message.all<Reasoning>()) {
    if (thought->signature.empty()) unsigned_text += thought->text;
    if (is_own && !field) add_in_original_field(*thought, json);
    if (!is_own || thought->field != kContentPart) continue;
    Json parts = message.text().empty() ? Json::array() : text_parts(message.text());
    parts.insert(parts.begin(),
                 Json{{"type", "thinking"}, {"thinking", text_parts(thought->text)}});
    json["content"] = std::move(parts);
  }
  if (field && !field->empty()) json[*field] = unsigned_text;
}

Json chat_calls(const Endpoint& endpoint, const Message& message) {
  Json calls = Json::array();
  for (const ToolCall* call : message.all<ToolCall>()) {
    Json json = {{"id", chat_call_id(endpoint.quirks, call->id)},
                 {"type", "function"},
                 {"function", {{"name", wire_name(call->name)}, {"arguments", call->arguments}}}};
    const Json extra = json_or_null(call->wire_fields);
    const std::string& placeholder = endpoint.quirks.placeholder_signature;
    if (is_from(endpoint, message) && extra.contains("extra_content")) {
      json["extra_content"] = extra["extra_content"];
    } else if (calls.empty() && !placeholder.empty()) {  // Only a reply's first call is signed.
      json["extra_content"]["google"]["thought_signature"] = placeholder;
    }
    calls.push_back(std::move(json));
  }
  return calls;
}

Json chat_assistant_message(const Endpoint& endpoint, const Message& message) {
  Json json = {{"role", "assistant"}, {"content", message.text()}};
  add_reasoning(endpoint, message, json);
  Json calls = chat_calls(endpoint, message);
  if (!calls.empty()) json["tool_calls"] = std::move(calls);
  if (endpoint.quirks.omits_empty_content && json["content"] == Json("")) json.erase("content");
  return json;
}

/// A tool's message can hold only text, so its images go into the user's message after it.
Json chat_user_content(const Quirks& quirks, const Message& message) {
  if (!has_images(message)) return message.text();
  Json parts = Json::array();
  for (const Block& block : message.blocks) {
    const auto* result = std::get_if<ToolResult>(&block);
    if (result != nullptr && result->images.empty()) continue;
    parts.push_back(
        {{"type", "text"},
         {"text", result == nullptr ? std::get<Text>(block).text
                                    : fmt::format("(From the result of call {}:)",
                                                  chat_call_id(quirks, result->call_id))}});
    for (const Image& image : images_of(block))
      parts.push_back({{"type", "image_url"}, {"image_url", {{"url", data_url(image)}}}});
  }
  return parts;
}

std::vector<Json> chat_user_messages(const Quirks& quirks, const Message& message) {
  std::vector<Json> messages;
  const auto results = message.all<ToolResult>();
  messages.reserve(results.size());
  for (const ToolResult* result : results) {
    messages.push_back({{"role", "tool"},
                        {"tool_call_id", chat_call_id(quirks, result->call_id)},
                        {"content", result->content}});
  }
  Json content = chat_user_content(quirks, message);
  if (content == Json("")) return messages;
  if (!results.empty() && quirks.needs_reply_after_results) {
    messages.push_back({{"role", "assistant"}, {"content", "I have the results."}});
  }
  messages.push_back({{"role", "user"}, {"content", std::move(content)}});
  return messages;
}

Json system_messages(const Request& request) {
  Json messages = Json::array();
  if (!request.system.empty()) {
    messages.push_back({{"role", "system"}, {"content", request.system}});
  }
  return messages;
}

}  // namespace

std::vector<Json> chat_items(const Endpoint& endpoint, const Message& message, bool& has_reasoned) {
  if (message.role == Role::user) {
    std::vector<Json> items = chat_user_messages(endpoint.quirks, message);
    // Only a part can have a cache mark, which RequestWriter puts into the last one.
    if (uses_cache_marks(endpoint) && !items.empty() && items.back()["content"].is_string())
      items.back()["content"] = text_parts(items.back()["content"]);
    return items;
  }
  std::vector<Json> items;
  Json& json = items.emplace_back(chat_assistant_message(endpoint, message));
  // A service that has sent this field may require it on each later message, even if empty.
  has_reasoned = has_reasoned || json.contains("reasoning_content");
  if (has_reasoned) json["reasoning_content"] = string_member(json, "reasoning_content");
  return items;
}

Json chat_messages(const Endpoint& endpoint, const Request& request) {
  Json messages = system_messages(request);
  bool has_reasoned = false;
  for (const Message& message : request.messages) {
    for (Json& item : chat_items(endpoint, message, has_reasoned)) {
      messages.push_back(std::move(item));
    }
  }
  return messages;
}

Json chat_tools(const Quirks& quirks, std::span<const ToolSpec> tools) {
  Json json = Json::array();
  for (const ToolSpec& tool : tools) {
    json.push_back({{"type", "function"},
                    {"function",
                     {{"name", wire_name(tool.name)},
                      {"description", tool.description},
                      {"parameters", portable_schema(quirks, tool.parameters)}}}});
  }
  return json;
}

Envelope chat_envelope(const Endpoint& endpoint, const Request& request) {
  const Quirks& quirks = endpoint.quirks;
  Json body = {{"model", endpoint.model},
               {"stream", true},
               {"stream_options", {{"include_usage", true}}},
               {"messages", system_messages(request)}};
  if (uses_cache_marks(endpoint) && !request.system.empty()) {
    Json& content = body["messages"][0]["content"] = text_parts(request.system);
    content[0]["cache_control"] = {{"type", "ephemeral"}};
  }
  if (sends_tools(endpoint, request)) {
    body["tools"] = chat_tools(quirks, request.tools);
    // A gateway may pass them on in the Responses format, where tools are strict by default. That
    // would make every optional argument a required one.
    if (names_model("gpt-[5-9]*", endpoint.model)) {
      for (Json& tool : body["tools"]) tool["function"]["strict"] = false;
    }
    if (!request.may_call) body["tool_choice"] = "none";
  }
  if (!request.reply_schema.is_null()) {
    body["response_format"] = {
        {"type", "json_schema"},
        {"json_schema", {{"name", "reply"}, {"schema", request.reply_schema}}}};
  }
  if (const auto limit = output_limit_for(endpoint, request))
    body[quirks.output_limit_field] = *limit;
  if (!endpoint.effort.empty()) body[Json::json_pointer(quirks.effort_field)] = endpoint.effort;
  return {with_path(endpoint.base_url, "/chat/completions"), std::move(body)};
}

}  // namespace tenon
