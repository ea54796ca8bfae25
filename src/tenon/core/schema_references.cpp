#include <algorithm>

#include "tenon/core/schema.hpp"

namespace tenon {
namespace {

class ReferenceInliner {
 public:
  explicit ReferenceInliner(const Json& root) : root_(root) {}

  /// `open` has the references that lead to `schema`.
  void expand(Json& schema, std::vector<std::string> open, int depth) {
    if (!schema.is_object()) return;
    while (schema.contains("$ref") || array_member(schema, "allOf").size() == 1) {
      const bool is_reference = schema.contains("$ref");
      const Json target =
          is_reference ? target_of(string_member(schema, "$ref"), open, depth) : schema["allOf"][0];
      schema.erase(is_reference ? "$ref" : "allOf");
      merge(target, schema);
    }
    for (const char* key : {"$defs", "definitions"}) schema.erase(key);
    for_each_child_schema(schema, [&](Json& child) { expand(child, open, depth + 1); });
  }

 private:
  static constexpr int kMaxDepth = 32;
  static constexpr std::size_t kMaxAddedBytes = 100'000;

  /// What stands beside a reference is more specific, so it wins.
  static void merge(const Json& target, Json& schema) {
    if (!target.is_object()) return;
    for (const auto& [key, value] : target.items()) {
      if (!schema.contains(key)) {
        schema[key] = value;
      } else if (key == "properties" && value.is_object() && schema[key].is_object()) {
        schema[key].insert(value.begin(), value.end());
      }
    }
  }

  Json target_of(const std::string& reference, std::vector<std::string>& open, int depth) {
    if (!reference.starts_with('#')) return nullptr;
    try {
      const Json& target = root_.at(Json::json_pointer(reference.substr(1)));
      if (std::ranges::count(open, reference) > 0 || depth > kMaxDepth ||
          added_bytes_ > kMaxAddedBytes)
        return target.contains("type") ? Json{{"type", target["type"]}} : Json();
      open.push_back(reference);
      added_bytes_ += to_text(target).size();
      return target;
    } catch (const Json::exception&) {  // It leads nowhere, so anything is allowed.
      return nullptr;
    }
  }

  const Json& root_;
  std::size_t added_bytes_ = 0;
};

}  // namespace

Json inline_references(const Json& schema) {
  Json whole = schema;
  ReferenceInliner(schema).expand(whole, {"#"}, 0);
  return whole;
}

}  // namespace tenon
