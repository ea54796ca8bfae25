#include "tenon/core/tool.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tenon {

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
    parts.push_back(
        fmt::format("{}{}: {}", name, optional ? "?" : "", string_member(schema, "type")));
  }
  return fmt::format("{}({})", spec.name, fmt::join(parts, ", "));
}

}  // namespace tenon
