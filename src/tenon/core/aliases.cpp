#include "tenon/core/aliases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::string alias_key(std::string_view name) {
  std::string key = ascii_lower(name);
  std::erase_if(key, [](char c) { return c == '_' || c == '-'; });
  return key;
}

/// "" unless there is exactly one.
std::string argument_meant_by(const Tool& tool, const std::string& given) {
  const std::string key = alias_key(given);
  const Json& properties = member(tool.spec.parameters, "properties");
  std::set<std::string> meanings;
  for (const auto& property : properties.items()) {
    if (alias_key(property.key()) == key) meanings.insert(property.key());
  }
  for (const auto& [alias, name] : tool.argument_aliases) {
    if (alias_key(alias) == key && properties.contains(name)) meanings.insert(name);
  }
  return meanings.size() == 1 ? *meanings.begin() : "";
}

bool has_all_required(const Json& schema, const Json& arguments) {
  const Json& required = array_member(schema, "required");
  return std::all_of(required.begin(), required.end(), [&](const Json& name) {
    return !name.is_string() || arguments.contains(name.get<std::string>());
  });
}

}  // namespace

bool answers_to(const Tool& tool, std::string_view name) {
  const auto matches = [key = alias_key(name)](const std::string& own) {
    return alias_key(own) == key;
  };
  return matches(tool.spec.name) || std::ranges::any_of(tool.aliases, matches);
}

bool names_all_arguments(const Json& schema) {
  const auto has = [&](const char* key) { return schema.contains(key) && schema[key] != false; };
  return has("properties") &&
         std::ranges::none_of(std::array{"additionalProperties", "patternProperties", "anyOf",
                                         "oneOf", "allOf", "$ref"},
                              has);
}

std::vector<std::string> resolve_argument_aliases(const Tool& tool, Json& arguments) {
  constexpr std::size_t kMaxUnknown = 20;
  const Json& schema = tool.spec.parameters;
  if (!arguments.is_object() || !names_all_arguments(schema)) return {};
  std::vector<std::string> unknown;
  for (const auto& given : arguments.items()) {
    if (unknown.size() < kMaxUnknown && !member(schema, "properties").contains(given.key()))
      unknown.push_back(given.key());
  }
  std::vector<std::string> notes;
  for (const std::string& given : unknown) {
    const std::string name = argument_meant_by(tool, given);
    Json value = arguments[given];
    if (name.empty() || (!member(arguments, name).is_null() && arguments[name] != value)) continue;
    arguments.erase(given);
    arguments[name] = std::move(value);
    notes.push_back(fmt::format(R"("{}" is treated as "{}".)", abbreviate(given, 80), name));
  }
  // While an argument is missing, the remark may be its value, and the error should say so.
  std::vector<std::string> remarks = tool.ignored_arguments;
  remarks.insert(remarks.end(), {"description", "explanation", "justification"});
  for (const std::string& remark : remarks) {
    if (std::ranges::count(unknown, remark) > 0 && has_all_required(schema, arguments) &&
        arguments.erase(remark) > 0)
      notes.push_back(fmt::format("\"{}\" is not an argument. Left it out.", remark));
  }
  return notes;
}

}  // namespace tenon
