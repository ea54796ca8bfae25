#include "tenon/core/make_tool.hpp"

#include <fmt/format.h>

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
  std::vector<std::string> problems;
  for (const auto& given : arguments.items()) {
    if (!member(schema, "properties").contains(given.key())) {
      problems.push_back(fmt::format("There is no argument \"{}\".", abbreviate(given.key(), 80)));
    }
  }
  for (const Json& name : array_member(schema, "required")) {
    if (!arguments.contains(name.get<std::string>())) {
      problems.push_back(fmt::format("The required argument {} is missing.", to_text(name)));
    }
  }
  if (!problems.empty()) throw ToolError(fmt::format("{}", fmt::join(problems, " ")));
}

}  // namespace tenon::detail
