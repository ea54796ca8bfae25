#include "tenon/core/check_schema.hpp"

#include <algorithm>
#include <cmath>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/schema.hpp"

namespace tenon {
namespace {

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
