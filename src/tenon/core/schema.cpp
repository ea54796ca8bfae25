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

void edit_schemas(Json& schema, const std::function<void(Json&)>& edit) {
  edit(schema);
  if (schema.contains("items")) edit_schemas(schema["items"], edit);
  for (const char* key : {"properties", "$defs", "anyOf", "oneOf", "allOf"}) {
    if (!member(schema, key).is_structured()) continue;
    for (Json& child : schema[key]) edit_schemas(child, edit);
  }
}

}  // namespace tenon
