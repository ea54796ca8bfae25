#include "tenon/core/schema_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/schema.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Returns the branch of `schema` that allows `type`, if there is one.
std::optional<Schema> branch_for(Schema schema, std::string_view type) {
  if (std::ranges::count(schema.types(), type) > 0) return schema;
  for (const Schema branch : schema.branches()) {
    if (const auto found = branch_for(branch, type)) return found;
  }
  return std::nullopt;
}

bool allows(Schema schema, const Json& value) {
  return branch_for(schema, value.type_name()) ||
         (value.is_number() && branch_for(schema, "integer"));
}

std::optional<Json> parse_as(Schema schema, const std::string& text) {
  constexpr std::size_t kLongestWord = 5;  // "False"
  std::optional<Json> value =
      try_parse_json(text.size() <= kLongestWord ? ascii_lower(text) : text);
  if (value && !value->is_string() && allows(schema, *value)) return value;
  // A single word becomes a list of one item. Longer text could be split in several ways.
  const bool is_word = !text.empty() && text.find_first_of(" \t\n,[]\"'") == std::string::npos;
  if (is_word && branch_for(schema, "array")) return Json::array({text});
  return std::nullopt;
}

void note_repair(std::vector<std::string>& notes, std::string note) {
  constexpr std::size_t kMaxNotes = 10;
  if (notes.size() < kMaxNotes) notes.push_back(std::move(note));
}

void repair_value(Schema schema, Json& value, const std::string& name,
                  std::vector<std::string>& notes) {
  if (value.is_string() && !allows(schema, value)) {
    if (auto parsed = parse_as(schema, value.get<std::string>())) {
      value = std::move(*parsed);
      note_repair(notes, fmt::format("{} was a string. Converted it to {}.", name,
                                     abbreviate(to_text(value), 80)));
    }
  }
  const std::optional<Schema> branch = branch_for(schema, value.type_name());
  if (!branch) return;
  if (value.is_array()) {
    for (Json& item : value) repair_value(branch->items(), item, "An item of " + name, notes);
  }
  for (const std::string& key : branch->property_names()) {
    if (!value.contains(key)) continue;
    const Schema property = branch->property(key);
    Json& given = value[key];
    const bool is_null = given.is_null() || (given == "null" && !allows(property, given));
    if (is_null && !branch->is_required(key) && !allows(property, nullptr)) {
      note_repair(notes, fmt::format("\"{}\" was null. Treated it as omitted.", key));
      value.erase(key);
    } else {
      repair_value(property, given, fmt::format("\"{}\"", key), notes);
    }
  }
}

bool has_type(const std::string& type, Json& value) {
  if (type != "integer") return type.empty() || type == value.type_name();
  constexpr double kExact = 9e15;
  if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (std::trunc(number) == number && std::abs(number) < kExact) value = std::llround(number);
  }
  return value.is_number_integer();
}

bool fits(Schema schema, Json& value) {
  const std::vector<Schema> branches = schema.branches();
  if (!branches.empty())
    return std::ranges::any_of(branches, [&](Schema branch) { return fits(branch, value); });
  const std::vector<std::string> types = schema.types();
  const auto matches = [&](const std::string& type) { return has_type(type, value); };
  if (!types.empty() && std::ranges::none_of(types, matches)) return false;
  const Json& choices = schema.choices();
  if (!choices.empty()) return std::find(choices.begin(), choices.end(), value) != choices.end();
  if (!value.is_structured()) return true;
  const Schema inner = value.is_array() ? schema.items() : schema.other_properties();
  return std::all_of(value.begin(), value.end(), [&](Json& item) { return fits(inner, item); });
}

}  // namespace

std::vector<std::string> repair_arguments(const Json& schema, Json& arguments) {
  std::vector<std::string> notes;
  const Json whole = inline_references(schema);
  repair_value(Schema(whole), arguments, "The arguments object", notes);
  return notes;
}

void check_arguments(const Json& schema, Json& arguments) {
  detail::check_argument_names(schema, arguments);
  for (const auto& [name, value] : arguments.items()) {
    const Schema property = Schema(schema).property(name);
    if (fits(property, value)) continue;
    Json wanted = property.json();
    wanted.erase("description");
    wanted.erase("default");
    throw_wrong_type(name, to_text(wanted), value);
  }
}

}  // namespace tenon
