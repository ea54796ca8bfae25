#include "tenon/core/make_tool.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"

namespace tenon::detail {

Json object_schema(const std::vector<ParameterSpec>& parameters) {
  Json properties = Json::object();
  Json required = Json::array();
  for (const ParameterSpec& parameter : parameters) {
    Json& property = properties[parameter.name] = parameter.schema;
    if (!parameter.description.empty()) property["description"] = parameter.description;
    if (parameter.required) required.push_back(parameter.name);
  }
  Json schema = {{"type", "object"}, {"properties", std::move(properties)}};
  if (!required.empty()) schema["required"] = std::move(required);
  return schema;
}

void check_argument_names(const Json& schema, const Json& arguments) {
  std::vector<std::string> unused;
  for (const auto& known : member(schema, "properties").items()) {
    if (!arguments.contains(known.key())) unused.push_back(known.key());
  }
  std::vector<std::string> missing;
  for (const Json& name : array_member(schema, "required")) {
    if (name.is_string() && !arguments.contains(name.get<std::string>())) missing.push_back(name);
  }
  std::vector<std::string> problems;
  for (const auto& given : arguments.items()) {
    if (member(schema, "properties").contains(given.key())) continue;
    std::string hint = did_you_mean(given.key(), missing);
    if (hint.empty()) hint = did_you_mean(given.key(), unused);
    problems.push_back(
        fmt::format("There is no argument \"{}\".{}", abbreviate(given.key(), 80), hint));
  }
  for (const std::string& name : missing) {
    problems.push_back(fmt::format("The required argument \"{}\" is missing.", name));
  }
  if (!problems.empty()) throw tool_error("{}", join(problems, " "));
}

}  // namespace tenon::detail
