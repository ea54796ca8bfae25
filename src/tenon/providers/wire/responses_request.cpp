#include "tenon/os/url.hpp"
#include "tenon/providers/wire/request_parts.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

/// Returns null for reasoning in another format, and for an item that only refers to content stored
/// by the service, since tenon turns that storage off.
Json reasoning_item(const Reasoning& thought) {
  if (thought.field != kReasoningItem) return nullptr;
  Json item = json_or_null(thought.signature);
  const bool stands_alone =
      !string_member(item, "encrypted_content").empty() || !array_member(item, "content").empty();
  return stands_alone ? item : Json();
}

Json text_item(const Text& text, const Json& fields) {
  Json item = {{"type", "message"}, {"role", "assistant"}, {"content", text.text}};
  if (fields.contains("id")) {
    item["id"] = fields["id"];
    item["status"] = "completed";
    item["content"] = Json::array(
        {{{"type", "output_text"}, {"text", text.text}, {"annotations", Json::array()}}});
  }
  if (fields.contains("phase")) item["phase"] = fields["phase"];
  return item;
}

Json call_item(const ToolCall& call, const Json& fields) {
  Json item = {{"type", "function_call"},
               {"call_id", call.id},
               {"name", wire_name(call.name)},
               {"arguments", call.arguments},
               {"status", "completed"}};
  if (fields.contains("id")) item["id"] = fields["id"];
  return item;
}

void add_input_parts(const std::string& text, const std::vector<Image>& images, Json& parts) {
  parts.push_back({{"type", "input_text"}, {"text", text}});
  for (const Image& image : images)
    parts.push_back({{"type", "input_image"}, {"image_url", data_url(image)}, {"detail", "auto"}});
}

Json result_output(const ToolResult& result) {
  if (result.images.empty()) return result.content;
  Json parts = Json::array();
  add_input_parts(result.content, result.images, parts);
  return parts;
}

Json user_input(const Message& message) {
  const std::vector<const Text*> texts = message.all<Text>();
  if (std::ranges::all_of(texts, [](const Text* text) { return text->images.empty(); }))
    return message.text();
  Json parts = Json::array();
  for (const Text* text : texts) add_input_parts(text->text, text->images, parts);
  return parts;
}

/// The service requires reasoning and the item after it to be sent back together. So reasoning is
/// sent only if an item follows it, and an item keeps its id only if reasoning precedes it.
std::vector<Json> reply_items(const Message& reply, bool is_own) {
  std::vector<Json> input;
  std::vector<Json> thoughts;
  bool has_reasoned = false;
  const auto fields_of = [&](const std::string& wire_fields) {
    for (Json& thought : std::exchange(thoughts, {})) {
      input.push_back(std::move(thought));
      has_reasoned = true;
    }
    Json fields = is_own ? json_or_null(wire_fields) : Json();
    if (!fields.is_object()) return Json();
    if (!has_reasoned) fields.erase("id");
    return fields;
  };
  for (const Block& block : reply.blocks) {
    if (const auto* thought = std::get_if<Reasoning>(&block)) {
      Json item = is_own ? reasoning_item(*thought) : Json();
      if (!item.is_null()) thoughts.push_back(std::move(item));
    } else if (const auto* text = std::get_if<Text>(&block)) {
      input.push_back(text_item(*text, fields_of(text->wire_fields)));
    } else if (const auto* call = std::get_if<ToolCall>(&block)) {
      input.push_back(call_item(*call, fields_of(call->wire_fields)));
    }
  }
  return input;
}

}  // namespace

std::vector<Json> responses_items(const Endpoint& endpoint, const Message& message,
                                  bool& /*has_reasoned*/) {
  if (message.role == Role::assistant) return reply_items(message, is_from(endpoint, message));
  std::vector<Json> input;
  for (const ToolResult* result : message.all<ToolResult>()) {
    input.push_back({{"type", "function_call_output"},
                     {"call_id", result->call_id},
                     {"output", result_output(*result)}});
  }
  if (Json content = user_input(message); content != Json(""))
    input.push_back({{"type", "message"}, {"role", "user"}, {"content", std::move(content)}});
  return input;
}

Envelope responses_envelope(const Endpoint& endpoint, const Request& request) {
  constexpr std::int64_t kMinOutputTokens = 16;
  Json body = {{"model", endpoint.model},
               {"stream", true},
               {"store", false},
               {"include", Json::array({"reasoning.encrypted_content"})}};
  if (!request.system.empty()) body["instructions"] = request.system;
  if (sends_tools(endpoint, request)) {
    for (const ToolSpec& tool : request.tools) {
      body["tools"].push_back({{"type", "function"},
                               {"name", wire_name(tool.name)},
                               {"description", tool.description},
                               {"parameters", portable_schema(endpoint.quirks, tool.parameters)},
                               {"strict", false}});  // Strict schemas have no optional arguments.
    }
    if (!request.may_call) body["tool_choice"] = "none";
  }
  if (!request.reply_schema.is_null()) {
    body["text"]["format"] = {{"type", "json_schema"},
                              {"name", "reply"},
                              {"schema", request.reply_schema},
                              {"strict", false}};
  }
  if (const auto limit = output_limit_for(endpoint, request)) {
    body["max_output_tokens"] = std::max(kMinOutputTokens, *limit);
  }
  if (!endpoint.effort.empty()) body["reasoning"]["effort"] = endpoint.effort;
  return {with_path(endpoint.base_url, "/responses"), std::move(body)};
}

}  // namespace tenon
