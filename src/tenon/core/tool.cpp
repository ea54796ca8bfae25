#include "tenon/core/tool.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tenon {

namespace {

std::string type_text(const Json& schema) {
  std::vector<std::string> choices;
  for (const Json& value : array_member(schema, "enum")) choices.push_back(to_text(value));
  if (choices.empty()) {
    for (const Json& branch : array_member(schema, "anyOf")) choices.push_back(type_text(branch));
    for (const Json& type : member(schema, "type"))
      choices.push_back(type.is_string() ? type.get<std::string>() : "any");
  }
  return choices.empty() ? "any" : fmt::to_string(fmt::join(choices, " | "));
}

}  // namespace

bool is_valid_tool_name(std::string_view name) {
  constexpr std::size_t kMaxSize = 64;
  return !name.empty() && name.size() <= kMaxSize && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-';
  });
}

std::string signature(const ToolSpec& spec) {
  const Json& required = array_member(spec.parameters, "required");
  std::vector<std::string> parts;
  for (const auto& [name, schema] : member(spec.parameters, "properties").items()) {
    const bool optional = std::find(required.begin(), required.end(), name) == required.end();
    parts.push_back(fmt::format("{}{}: {}", name, optional ? "?" : "", type_text(schema)));
  }
  return fmt::format("{}({})", spec.name, fmt::join(parts, ", "));
}

}  // namespace tenon
