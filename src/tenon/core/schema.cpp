#include "tenon/core/schema.hpp"

#include <algorithm>

namespace tenon {

std::vector<std::string> Schema::types() const {
  std::vector<std::string> names;
  for (const Json& type : member(*json_, "type")) {  // Iterating over one value yields that value.
    if (type.is_string()) names.push_back(type);
  }
  return names;
}

std::vector<Schema> Schema::branches() const {
  std::vector<Schema> found;
  for (const char* key : {"anyOf", "oneOf"}) {
    for (const Json& branch : array_member(*json_, key)) found.emplace_back(branch);
  }
  return found;
}

std::vector<std::string> Schema::property_names() const {
  std::vector<std::string> names;
  for (const auto& item : member(*json_, "properties").items()) names.push_back(item.key());
  return names;
}

bool Schema::is_required(std::string_view name) const {
  const Json& required = array_member(*json_, "required");
  return std::find(required.begin(), required.end(), name) != required.end();
}

void for_each_child_schema(Json& schema, const std::function<void(Json&)>& visit) {
  for (const char* key : {"items", "additionalProperties", "not", "if", "then", "else", "contains",
                          "propertyNames"}) {
    if (member(schema, key).is_object()) visit(schema[key]);
  }
  for (const char* key : {"properties", "patternProperties", "$defs", "anyOf", "oneOf", "allOf",
                          "prefixItems", "items"}) {
    const bool is_list = key == std::string_view("items") ? member(schema, key).is_array()
                                                          : member(schema, key).is_structured();
    if (!is_list) continue;
    for (Json& child : schema[key]) visit(child);
  }
}

void edit_schemas(Json& schema, const std::function<void(Json&)>& edit) {
  edit(schema);
  for_each_child_schema(schema, [&](Json& child) { edit_schemas(child, edit); });
}

}  // namespace tenon
