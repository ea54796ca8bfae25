#include "tenon/os/base64.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/wire/request_parts.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

/// Returns null for reasoning that can't be sent back: it is in another format or has no signature.
Json thinking_block(const Reasoning& thought) {
  if (thought.signature.empty()) return nullptr;
  if (thought.field == kServerBlock) return json_or_null(thought.signature);
  if (thought.field == "redacted_thinking") {
    return {{"type", "redacted_thinking"}, {"data", thought.signature}};
  }
  if (thought.field != "thinking") return nullptr;
  return {{"type", "thinking"}, {"thinking", thought.text}, {"signature", thought.signature}};
}

void add_image_blocks(const std::vector<Image>& images, Json& content) {
  for (const Image& image : images) {
    content.push_back({{"type", "image"},
                       {"source",
                        {{"type", "base64"},
                         {"media_type", image.media_type},
                         {"data", to_base64(*image.bytes)}}}});
  }
}

Json result_content(const ToolResult& result) {
  if (result.images.empty()) return result.content;
  Json content = Json::array({{{"type", "text"}, {"text", result.content}}});
  add_image_blocks(result.images, content);
  return content;
}

Json content_block(const Block& block) {
  return std::visit(Overloaded{[](const Text& text) -> Json {
                                 return {{"type", "text"}, {"text", text.text}};
                               },
                               [](const Reasoning& thought) { return thinking_block(thought); },
                               [](const ToolCall& call) -> Json {
                                 return {{"type", "tool_use"},
                                         {"id", call.id},
                                         {"name", wire_name(call.name)},
                                         {"input", parse_json(call.arguments)}};
                               },
                               [](const ToolResult& result) -> Json {
                                 return {{"type", "tool_result"},
                                         {"tool_use_id", result.call_id},
                                         {"content", result_content(result)},
                                         {"is_error", result.outcome != Outcome::executed}};
                               }},
                    block);
}

void add_effort(const std::string& effort, Json& body) {
  if (effort.empty()) return;
  body["thinking"]["type"] = effort == "none" ? "disabled" : "adaptive";
  if (effort != "none") body["output_config"]["effort"] = effort == "minimal" ? "low" : effort;
}

}  // namespace

/// The blocks come last, where RequestWriter expects them for its cache marks.
std::vector<Json> messages_items(const Endpoint& endpoint, const Message& message,
                                 bool& /*has_reasoned*/) {
  Json content = Json::array();
  for (const Block& block : message.blocks) {
    if (std::holds_alternative<Reasoning>(block) && !is_from(endpoint, message)) continue;
    if (Json json = content_block(block); !json.is_null()) content.push_back(std::move(json));
    if (const auto* text = std::get_if<Text>(&block)) add_image_blocks(text->images, content);
  }
  std::vector<Json> items;
  items.push_back({{"role", message.role == Role::user ? "user" : "assistant"},
                   {"content", std::move(content)}});
  return items;
}

Envelope messages_envelope(const Endpoint& endpoint, const Request& request) {
  Json body = {{"model", endpoint.model},
               {"stream", true},
               {"max_tokens", request.max_output_tokens.value_or(endpoint.output_limit)}};
  if (sends_tools(endpoint, request)) {
    for (const ToolSpec& tool : request.tools) {
      body["tools"].push_back(
          {{"name", wire_name(tool.name)},
           {"description", tool.description},
           {"input_schema", portable_schema(endpoint.quirks, tool.parameters)}});
    }
    if (!request.may_call) body["tool_choice"] = {{"type", "none"}};
  }
  if (!request.system.empty()) {
    body["system"].push_back(content_block(Text{request.system}));
    // This cache entry includes the tools, and stays valid after a compaction.
    if (uses_cache_marks(endpoint))
      body["system"].back()["cache_control"] = {{"type", "ephemeral"}};
  }
  if (!request.reply_schema.is_null()) {
    body["output_config"]["format"] = {{"type", "json_schema"}, {"schema", request.reply_schema}};
  }
  add_effort(endpoint.effort, body);

  std::vector<std::string> headers = {"anthropic-version: 2023-06-01"};
  // Compatible servers accept either this or the usual Authorization header.
  if (!endpoint.key.empty() && !endpoint.takes_only_bearer)
    headers.push_back("x-api-key: " + endpoint.key);
  const std::string& base = endpoint.base_url;
  return {with_path(base,
                    base.substr(0, base.find('?')).ends_with("/v1") ? "/messages" : "/v1/messages"),
          std::move(body), std::move(headers)};
}

}  // namespace tenon
