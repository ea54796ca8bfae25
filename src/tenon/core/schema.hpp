// The one place that knows how the parts of a JSON Schema nest. Here, only `inline_references`
// follows `$ref`.
#pragma once

#include <functional>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// A read-only view of a schema, which must outlive it. A missing or malformed part is empty.
class Schema {
 public:
  explicit Schema(const Json& json) : json_(&json) {}

  const Json& json() const { return *json_; }
  std::vector<std::string> types() const;
  std::vector<Schema> branches() const;  ///< From `anyOf` and `oneOf`.
  const Json& choices() const { return array_member(*json_, "enum"); }
  Schema items() const { return child(*json_, "items"); }
  Schema other_properties() const { return child(*json_, "additionalProperties"); }
  Schema property(std::string_view name) const { return child(member(*json_, "properties"), name); }
  std::vector<std::string> property_names() const;
  bool is_required(std::string_view name) const;

 private:
  static Schema child(const Json& parent, std::string_view key) {
    return Schema(member(parent, key));
  }

  const Json* json_;
};

/// Replaces each `$ref` with a copy of what it leads to. One that leads back to itself, or past 32
/// levels or 100 KB of copies, keeps only its type.
Json inline_references(const Json& schema);

/// Calls `visit` on each schema that is directly in `schema`.
void for_each_child_schema(Json& schema, const std::function<void(Json&)>& visit);

/// Calls `edit` on `schema`, and then on each schema nested in it.
void edit_schemas(Json& schema, const std::function<void(Json&)>& edit);

}  // namespace tenon
