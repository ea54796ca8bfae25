#include "tenon/providers/wire/portable_schema.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/schema.hpp"
#include "tenon/core/text.hpp"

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
  if (!has("type") && std::ranges::none_of(kCombinators, has)) {
    schema["type"] = implied_type(schema);
  }
}

/// Services want one schema for all items of an array, also of a tuple.
void simplify_items(Json& schema) {
  if (!schema.is_object()) return;
  Json kinds = Json::array();
  for (const char* key : {"prefixItems", "items"}) {
    for (const Json& item : array_member(schema, key)) {
      if (std::find(kinds.begin(), kinds.end(), item) == kinds.end()) kinds.push_back(item);
    }
  }
  if (!kinds.empty()) {
    if (member(schema, "items").is_object()) kinds.push_back(schema["items"]);
    schema["items"] = kinds.size() == 1 ? kinds.front() : Json{{"anyOf", kinds}};
  }
  schema.erase("prefixItems");
  schema.erase("additionalItems");
  if (std::ranges::count(Schema(schema).types(), "array") > 0 &&
      !member(schema, "items").is_object())
    schema["items"] = Json::object();
}

/// Gemini takes a part of OpenAPI 3.0, and refuses any other keyword.
void keep_only_openapi(Json& schema) {
  constexpr std::string_view kKnown =
      " type description enum items properties required anyOf minimum maximum minItems maxItems "
      "minLength maxLength pattern ";
  if (!schema.is_object()) schema = Json::object();
  if (schema.contains("oneOf")) schema["anyOf"] = Json(schema["oneOf"]);
  if (schema.contains("const")) schema["enum"] = Json::array({schema["const"]});
  std::vector<std::string> types = Schema(schema).types();
  if (types.size() > 1) std::erase(types, "null");
  Json kept = Json::object();
  for (const auto& [key, value] : schema.items()) {
    if (contains(kKnown, " " + key + " ")) kept[key] = value;
  }
  if (!types.empty()) kept["type"] = types.front();
  const Json choices = array_member(kept, "enum");
  if (!std::all_of(choices.begin(), choices.end(),
                   [](const Json& one) { return one.is_string(); })) {
    kept["description"] =
        std::string(trim(string_member(kept, "description") + " One of " + to_text(choices)));
    kept.erase("enum");
  }
  kept.erase("required");
  for (const std::string& name : Schema(schema).property_names()) {
    if (Schema(schema).is_required(name)) kept["required"].push_back(name);
  }
  schema = std::move(kept);
  add_missing_type(schema);
}

}  // namespace

Json portable_schema(const Quirks& quirks, const Json& declared) {
  Json schema = inline_references(declared);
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
  edit_schemas(schema, simplify_items);
  if (quirks.needs_openapi_schemas) edit_schemas(schema, keep_only_openapi);
  if (quirks.needs_property_types) edit_schemas(schema, add_missing_type);
  return schema;
}

}  // namespace tenon
