#include "tenon/providers/wire/request_parts.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/schema.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/base64.hpp"

namespace tenon {
namespace {

constexpr std::array<const char*, 3> kCombinators = {"anyOf", "oneOf", "allOf"};

std::string implied_type(const Json& schema) {
  if (schema.contains("properties")) return "object";
  if (schema.contains("items")) return "array";
  const Json& choices = Schema(schema).choices();
  const Json& sample = choices.empty() ? member(schema, "const") : choices.front();
  return sample.is_null() ? "string" : sample.type_name();
}

void add_missing_type(Json& schema) {
  if (!schema.is_object()) schema = Json::object();
  const auto has = [&](const char* key) { return schema.contains(key); };
  if (!has("type") && !has("$ref") && std::ranges::none_of(kCombinators, has)) {
    schema["type"] = implied_type(schema);
  }
}

bool applies(const RequestRule& rule, const Endpoint& endpoint, const Json& body) {
  const auto names_model = [&](const std::string& start) {
    return endpoint.model.starts_with(start);
  };
  if (rule.api != endpoint.api) return false;
  if (!rule.models.empty() && std::ranges::none_of(rule.models, names_model)) return false;
  if (rule.when == RequestRule::When::with_tools) return body.contains("tools");
  if (rule.when == RequestRule::When::effort_is_none) return endpoint.effort == "none";
  return rule.when == RequestRule::When::always || !endpoint.effort.empty();
}

std::string header_name(std::string_view header) {
  return ascii_lower(header.substr(0, header.find(':')));
}

}  // namespace

Json portable_schema(const Quirks& quirks, Json schema) {
  if (!schema.is_object()) schema = Json::object();
  schema["type"] = "object";
  if (!member(schema, "properties").is_object()) schema["properties"] = Json::object();
  for (const char* key : kCombinators) {  // Services reject these at the root.
    for (const Json& branch : Json(array_member(schema, key))) {
      for (const auto& [name, property] : member(branch, "properties").items()) {
        if (!schema["properties"].contains(name)) schema["properties"][name] = property;
      }
    }
    schema.erase(key);
  }
  if (quirks.needs_property_types) edit_schemas(schema, add_missing_type);
  return schema;
}

std::vector<std::string> headers_for(const Endpoint& endpoint, std::vector<std::string> headers) {
  if (!endpoint.key.empty()) headers.push_back("Authorization: Bearer " + endpoint.key);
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
    if (!rule.header.empty()) headers.push_back(rule.header);
  }
  for (const Json& patch : endpoint.extra_bodies) body.merge_patch(patch);
  headers = headers_for(endpoint, std::move(headers));
}

std::string data_url(const Image& image) {
  return "data:" + image.media_type + ";base64," + to_base64(*image.bytes);
}

}  // namespace tenon
