#include "tenon/core/tool.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/schema.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::string type_text(Schema schema) {
  std::vector<std::string> choices;
  for (const Json& value : schema.choices()) choices.push_back(to_text(value));
  if (choices.empty()) {
    for (const Schema branch : schema.branches()) choices.push_back(type_text(branch));
    std::ranges::move(schema.types(), std::back_inserter(choices));
  }
  return choices.empty() ? "any" : join(choices, " | ");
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
  const Schema schema(spec.parameters);
  std::vector<std::string> parts;
  for (const std::string& name : schema.property_names()) {
    parts.push_back(fmt::format("{}{}: {}", name, schema.is_required(name) ? "" : "?",
                                type_text(schema.property(name))));
  }
  return fmt::format("{}({})", spec.name, join(parts, ", "));
}

ToolSpec brief_spec(const Tool& tool) {
  ToolSpec spec = tool.spec;
  if (!tool.brief.description.empty()) spec.description = tool.brief.description;
  for (const std::string& name : tool.brief.omitted_arguments)
    spec.parameters["properties"].erase(name);
  return spec;
}

}  // namespace tenon
