#include "tenon/core/check_schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tenon/core/make_tool.hpp"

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

bool fits(const Json& schema, Json& value) {
  const Json& branches = array_member(schema, "anyOf");
  const auto fits_branch = [&](const Json& branch) { return fits(branch, value); };
  if (!branches.empty()) return std::any_of(branches.begin(), branches.end(), fits_branch);
  if (!has_type(string_member(schema, "type"), value)) return false;
  const Json& choices = array_member(schema, "enum");
  if (!choices.empty()) return std::find(choices.begin(), choices.end(), value) != choices.end();
  if (!value.is_structured()) return true;
  const Json& inner = member(schema, value.is_array() ? "items" : "additionalProperties");
  return std::all_of(value.begin(), value.end(), [&](Json& item) { return fits(inner, item); });
}

}  // namespace

void check_arguments(const Json& schema, Json& arguments) {
  detail::check_argument_names(schema, arguments);
  for (const auto& [name, value] : arguments.items()) {
    Json wanted = member(member(schema, "properties"), name);
    if (fits(wanted, value)) continue;
    wanted.erase("description");
    wanted.erase("default");
    throw_wrong_type(name, to_text(wanted), value);
  }
}

}  // namespace tenon
