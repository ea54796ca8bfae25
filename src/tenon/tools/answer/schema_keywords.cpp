#include "tenon/tools/answer/schema_keywords.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

enum class Form { any, schema, schemas, named_schemas, count, number, flag, list, names, types };

struct KeywordGroup {
  std::string_view keywords;
  Form form;
  std::string_view wanted = {};
};

constexpr auto kKeywordGroups = std::to_array<KeywordGroup>({
    {"$schema $id $comment $ref title description default examples deprecated readOnly writeOnly "
     "discriminator const",
     Form::any},
    {"items additionalProperties propertyNames contains not if then else", Form::schema},
    {"anyOf oneOf allOf prefixItems", Form::schemas, "a list of schemas"},
    {"properties $defs definitions", Form::named_schemas, "an object"},
    {"minLength maxLength minItems maxItems minProperties maxProperties", Form::count,
     "a whole number from 0"},
    {"minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", Form::number, "a number"},
    {"uniqueItems", Form::flag, "true or false"},
    {"enum", Form::list, "a list that is not empty"},
    {"required", Form::names, "a list of names"},
    {"type", Form::types, "null, boolean, integer, number, string, array or object"},
});

bool has_form(const Json& value, Form form) {
  const auto is_type = [](const Json& name) {
    return name.is_string() &&
           is_in_list(name.get<std::string>(), "null boolean integer number string array object");
  };
  if (form == Form::schemas || form == Form::list) return value.is_array() && !value.empty();
  if (form == Form::named_schemas) return value.is_object();
  if (form == Form::count) return value.is_number_integer() && value >= 0;
  if (form == Form::number) return value.is_number();
  if (form == Form::flag) return value.is_boolean();
  if (form == Form::names) return value.is_array() && std::ranges::all_of(value, &Json::is_string);
  return form != Form::types ||
         (!value.empty() && !value.is_object() && std::ranges::all_of(value, is_type));
}

class SchemaInspector {
 public:
  explicit SchemaInspector(const Json& root) : root_(root) {}

  void inspect_all() {
    inspect(root_, "#");
    while (!references_.empty()) {
      const auto [schema, place] = references_.extract(references_.begin()).value();
      const Json* target = referenced_schema(root_, *schema);
      if (target == nullptr)
        throw config_error("The $ref at {} does not lead to a schema in the same file.", place);
      inspect(*target, string_member(*schema, "$ref"));
      refuse_cycle(*schema, place, 0);
    }
  }

 private:
  void inspect(const Json& schema, const std::string& place) {
    if (schema.is_boolean() || !inspected_.insert(&schema).second) return;
    if (!schema.is_object()) throw config_error("{} must be a schema, which is an object.", place);
    for (const auto& [key, value] : schema.items()) {
      if (!key.starts_with("x-")) inspect_keyword(key, value, place);
    }
    if (schema.contains("$ref")) references_.emplace(&schema, place);
    if (schema.contains("multipleOf") && schema["multipleOf"] <= 0)
      throw config_error("{}/multipleOf must be above 0.", place);
  }

  void inspect_keyword(const std::string& key, const Json& value, const std::string& parent) {
    const auto* group = std::ranges::find_if(
        kKeywordGroups, [&](const KeywordGroup& one) { return is_in_list(key, one.keywords); });
    // An inner $id would change where references lead.
    if (group == kKeywordGroups.end() || (key == "$id" && parent != "#"))
      throw config_error(
          R"(tenon can't check the keyword "{}", at {}. Remove it, or say it in a "description".)",
          abbreviate(key, 80), parent);
    const std::string place = parent + "/" + key;
    if (key == "items" && value.is_array())
      throw config_error("{} must be one schema. For a list of schemas, write prefixItems.", place);
    if (!has_form(value, group->form)) throw config_error("{} must be {}.", place, group->wanted);
    if (group->form == Form::schema) inspect(value, place);
    if (group->form != Form::schemas && group->form != Form::named_schemas) return;
    for (const auto& [name, child] : value.items())
      inspect(child, fmt::format("{}/{}", place, name));
  }

  /// Follows the keywords that apply another schema to the same value.
  void refuse_cycle(const Json& schema, const std::string& place, int depth) {
    constexpr int kMaxChain = 200;
    if (!schema.is_object() || finite_.contains(&schema)) return;
    if (depth == kMaxChain) throw config_error("The $ref at {} never reaches an end.", place);
    if (const Json* target = referenced_schema(root_, schema))
      refuse_cycle(*target, place, depth + 1);
    for (const char* key : {"not", "if", "then", "else"})
      refuse_cycle(member(schema, key), place, depth + 1);
    for (const char* key : {"anyOf", "oneOf", "allOf"}) {
      for (const Json& branch : array_member(schema, key)) refuse_cycle(branch, place, depth + 1);
    }
    finite_.insert(&schema);
  }

  const Json& root_;
  std::set<const Json*> inspected_;
  std::set<const Json*> finite_;
  std::set<std::pair<const Json*, std::string>> references_;
};

}  // namespace

void require_checkable(const Json& root) { SchemaInspector(root).inspect_all(); }

const Json* referenced_schema(const Json& root, const Json& schema) {
  const std::string reference = string_member(schema, "$ref");
  try {
    return reference.starts_with('#')
               ? &root.at(Json::json_pointer(unescape_url(reference.substr(1))))
               : nullptr;
  } catch (const Json::exception&) {
    return nullptr;
  }
}

}  // namespace tenon
