#include "tenon/tools/user/tool_header.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "tenon/core/error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/schema_arguments.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// What starts each line of the header, if this line opens one.
std::optional<std::string_view> comment_mark(std::string_view line) {
  constexpr std::string_view kOpening = "/// tool";
  constexpr std::size_t kLongestMark = 4;
  line = trim(line);
  if (line.size() < kOpening.size() ||
      ascii_lower(line.substr(line.size() - kOpening.size())) != kOpening) {
    return std::nullopt;
  }
  const std::string_view mark = trim(line.substr(0, line.size() - kOpening.size()));
  return mark.size() <= kLongestMark ? std::optional(mark) : std::nullopt;
}

/// With empty lines before it, so that its line numbers are the file's.
std::optional<std::string> header_toml(std::string_view content) {
  constexpr std::size_t kMaxBytes = 32'000;  // toml++ recurses for each dot of a key.
  std::string toml;
  std::optional<std::string_view> mark;
  std::size_t opening = 0;
  for (std::string_view line : split(content, '\n')) {
    if (!mark) {
      mark = comment_mark(line);
      ++opening;
      toml += '\n';
      continue;
    }
    line = trim(line);
    if (line == "///" || (line.starts_with(*mark) && trim(line.substr(mark->size())) == "///"))
      return toml;
    if (!line.empty() && !line.starts_with(*mark)) break;
    toml.append(trim(line.substr(std::min(line.size(), mark->size())))).push_back('\n');
    if (toml.size() - opening > kMaxBytes)
      throw ToolFileError(opening, fmt::format("The header exceeds the limit of {}. Shorten it.",
                                               human_size(kMaxBytes)));
  }
  if (mark)
    throw ToolFileError(opening,
                        fmt::format("The header is not closed. End it with `{} ///`.", *mark));
  return std::nullopt;
}

Json json_of(const toml::node& node) {
  std::ostringstream text;
  text << toml::json_formatter(node, toml::format_flags::quote_dates_and_times);  // No indents.
  try {
    return parse_json(text.str());
  } catch (const JsonError& error) {
    throw ToolFileError(node.source().begin.line,
                        fmt::format("This value can't be read: {}.", error.what()));
  }
}

std::string one_of(std::string_view written, const std::vector<std::string>& known,
                   std::string_view what, std::size_t line) {
  std::string name = ascii_lower(written);
  if (std::ranges::count(known, name) > 0) return name;
  throw ToolFileError(
      line, fmt::format("There is no {} \"{}\".{} There are {}.", what, abbreviate(written, 80),
                        did_you_mean(name, known), join(known, ", ")));
}

void add_argument(Json& parameters, const std::string& name, const toml::node& node) {
  const std::size_t line = node.source().begin.line;
  if (!is_valid_tool_name(name) || !node.is_table()) {
    throw ToolFileError(line,
                        R"(Write an argument as name = { type = "string" }, with a plain name.)");
  }
  const Json written = json_of(node);
  Json schema = {{"type", "string"}};
  for (const auto& [key, value] : written.items()) {
    schema[one_of(key, {"type", "description", "default", "enum", "items", "required"}, "key",
                  line)] = value;
  }
  schema["type"] =
      one_of(string_member(schema, "type"),
             {"string", "integer", "number", "boolean", "array", "object"}, "type", line);
  if (schema["type"] == "array" && !member(schema, "items").is_object()) {
    const std::string type = string_member(schema, "items");
    schema["items"] = {{"type", type.empty() ? "string" : type}};
  }
  if (!schema.contains("default") && member(schema, "required") != false)
    parameters["required"].push_back(name);
  schema.erase("required");
  parameters["properties"][name] = schema;
  if (!schema.contains("default")) return;
  try {
    Json sample = {{name, schema["default"]}};
    check_arguments({{"properties", {{name, schema}}}}, sample);
  } catch (const ToolError& error) {
    throw ToolFileError(line, fmt::format("The default does not fit. {}", error.what()));
  }
}

void add_arguments(Json& parameters, const toml::node& all) {
  if (!all.is_table())
    throw ToolFileError(all.source().begin.line, "Write the arguments under [args].");
  std::vector<std::pair<std::string, const toml::node*>> written;
  for (const auto& [name, node] : *all.as_table()) written.emplace_back(name.str(), &node);
  std::ranges::stable_sort(written, {},
                           [](auto& item) { return item.second->source().begin.line; });
  for (const auto& [name, node] : written) add_argument(parameters, name, *node);
}

toml::table parse_header(const std::string& text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw ToolFileError(error.source().begin.line,
                        fmt::format("The header is not TOML: {}.", error.description()));
  }
}

}  // namespace

std::optional<UserTool> read_tool_header(const std::string& file, std::string_view content) {
  const std::optional<std::string> text = header_toml(content);
  if (!text) return std::nullopt;
  UserTool tool{{fs::path(file).stem(), "", {{"type", "object"}, {"properties", Json::object()}}},
                file,
                std::min(text->size(), text->find_first_not_of('\n'))};
  for (const auto& [written, node] : parse_header(*text)) {
    const std::size_t line = node.source().begin.line;
    const std::string key =
        one_of(written.str(), {"description", "args", "effects", "env", "timeout", "aliases"},
               "key", line);
    if (key == "description") {
      tool.spec.description = trim(node.value_or(std::string()));
    } else if (key == "args") {
      add_arguments(tool.spec.parameters, node);
    } else {
      apply_setting(tool, key, json_of(node), line);
    }
  }
  if (tool.spec.description.empty())
    throw ToolFileError(tool.line, "The header needs a description.");
  return tool;
}

}  // namespace tenon
