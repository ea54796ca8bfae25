#include "tenon/providers/wire/request_parts.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/base64.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/providers/model_facts.hpp"

namespace tenon {
namespace {

bool applies(const RequestRule& rule, const Endpoint& endpoint, const Json& body) {
  if (rule.api != endpoint.api) return false;
  if (!rule.models.empty() && !names_model(rule.models, endpoint.model)) return false;
  if (names_model(rule.except, endpoint.model)) return false;
  if (rule.when == RequestRule::When::with_tools) return body.contains("tools");
  if (rule.when == RequestRule::When::effort_is_none) return endpoint.effort == "none";
  return rule.when == RequestRule::When::always || !endpoint.effort.empty();
}

/// Also removes an object that the field leaves empty.
void remove_field(const std::string& pointer, Json& body) {
  if (!pointer.starts_with('/') || !body.contains(Json::json_pointer(pointer))) return;
  const Json::json_pointer parent = Json::json_pointer(pointer).parent_pointer();
  body[parent].erase(pointer.substr(pointer.rfind('/') + 1));
  if (body[parent].empty()) remove_field(parent.to_string(), body);
}

std::string header_name(std::string_view header) {
  return ascii_lower(header.substr(0, header.find(':')));
}

}  // namespace

std::vector<std::string> headers_for(const Endpoint& endpoint, std::vector<std::string> headers) {
  if (!endpoint.key.empty()) headers.push_back("Authorization: Bearer " + endpoint.key);
  const bool is_web_token = endpoint.key.starts_with("eyJ");
  if (!endpoint.key.empty() && !endpoint.quirks.key_header.empty() && !is_web_token)
    headers.push_back(endpoint.quirks.key_header + ": " + endpoint.key);
  for (const std::string& header : endpoint.headers) {
    std::erase_if(headers, [&](auto& other) { return header_name(other) == header_name(header); });
    headers.push_back(header);
  }
  return headers;
}

void complete_envelope(const Endpoint& endpoint, Envelope& envelope) {
  Json& body = envelope.body;
  std::vector<std::string>& headers = envelope.headers;
  const Quirks& quirks = endpoint.quirks;
  if (quirks.temperature) body["temperature"] = *quirks.temperature;
  if (!endpoint.session.empty()) {
    if (!quirks.session_field.empty() && endpoint.api != "messages") {
      body[quirks.session_field] = endpoint.session;
    }
    if (!quirks.session_header.empty()) {
      headers.push_back(quirks.session_header + ": " + endpoint.session);
    }
  }
  for (const RequestRule& rule : quirks.rules) {
    if (!applies(rule, endpoint, body)) continue;
    body.merge_patch(parse_json(rule.patch));
  }
  for (const std::string& pointer : endpoint.omitted) remove_field(pointer, body);
  for (const RequestRule& rule : quirks.rules) {
    if (!rule.header.empty() && applies(rule, endpoint, body) &&
        body.contains(Json::json_pointer(rule.header_is_for)))
      headers.push_back(rule.header);
  }
  for (const Json& patch : endpoint.extra_bodies) body.merge_patch(patch);
  headers = headers_for(endpoint, std::move(headers));
}

void vary_sampling(const Request& request, Json& body) {
  constexpr double kTemperature = 0.8;
  if (request.sample == 0) return;
  const Json& given = member(body, "temperature");
  const bool is_guided_chat = body.contains("response_format");  // Its server's default may be 0.
  if (given.is_number() ? given < kTemperature : is_guided_chat) body["temperature"] = kTemperature;
  if (member(body, "seed").is_number_unsigned())
    body["seed"] = body["seed"].get<std::uint64_t>() + static_cast<std::uint64_t>(request.sample);
}

std::string data_url(const Image& image) {
  return "data:" + image.media_type + ";base64," + to_base64(*image.bytes);
}

std::optional<std::int64_t> output_limit_for(const Endpoint& endpoint, const Request& request) {
  if (request.max_output_tokens) return request.max_output_tokens;
  const bool has_users = std::ranges::any_of(endpoint.extra_bodies, [](const Json& patch) {
    return patch.contains("max_tokens") || patch.contains("max_completion_tokens");
  });
  const bool is_needed =
      endpoint.api == "messages" || (endpoint.quirks.needs_output_limit && !has_users);
  return is_needed ? std::optional(endpoint.output_limit) : std::nullopt;
}

bool uses_cache_marks(const Endpoint& endpoint) {
  if (endpoint.omitted.contains("/cache_control")) return false;
  return endpoint.api == "messages" ||
         (endpoint.api == "chat" && names_model(endpoint.quirks.marks_cache_for, endpoint.model));
}

std::string wire_name(const std::string& tool) {
  constexpr std::size_t kLongestKept = 55;
  if (tool.empty() || !contains("0123456789_-", tool.substr(0, 1))) return tool;
  return tool.size() <= kLongestKept
             ? "t_" + tool
             : "t_" + tool.substr(0, kLongestKept) + "_" + sha256(tool).substr(0, 6);
}

std::string forced_effort(const Endpoint& endpoint) {
  Json body = {{"tools", Json::array()}};
  for (const RequestRule& rule : endpoint.quirks.rules) {
    if (applies(rule, endpoint, body)) body.merge_patch(parse_json(rule.patch));
  }
  return string_member(body, "reasoning_effort");
}

}  // namespace tenon
