#include "tenon/providers/guided/call_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

GuidedForm form_of(const std::string& name, std::span<const ToolSpec> tools) {
  const auto tool = std::ranges::find(tools, name, &ToolSpec::name);
  return tool == tools.end() ? GuidedForm() : tool->guided;
}

/// The call as JSON, if it ends with a block. Otherwise null.
Json read_with_block(std::string_view text, std::span<const ToolSpec> tools) {
  constexpr std::string_view kFence = "\n```";
  text = trim(text);
  const std::size_t opening = text.find('\n');
  const std::size_t start = text.find('\n', opening + 1);
  if (start == std::string_view::npos || !text.substr(opening).starts_with(kFence) ||
      !text.ends_with(kFence))
    return nullptr;
  Json json = json_or_null(std::string(text.substr(0, opening)) + "0}}");
  const auto named = std::ranges::find(tools, string_member(json, "name"), &ToolSpec::name);
  if (named == tools.end()) return nullptr;
  const ToolSpec& tool = rewriting_form(*named, tools);
  const std::string& key = tool.guided.block_argument;
  json["name"] = tool.name;
  if (key.empty() || member(member(json, "arguments"), key) != 0) return nullptr;
  json["arguments"][key] =
      make_valid_utf8(std::string(text.substr(start + 1, text.size() - kFence.size() - start)));
  return json;
}

}  // namespace

const ToolSpec& rewriting_form(const ToolSpec& tool, std::span<const ToolSpec> tools) {
  const auto other = std::ranges::find_if(
      tools, [](const ToolSpec& one) { return !one.guided.block_argument.empty(); });
  return tool.guided.makes_small_changes && other != tools.end() ? *other : tool;
}

std::string call_text(const ToolCall& call, std::span<const ToolSpec> tools, CallFormat format) {
  Json arguments = json_or_null(call.arguments);
  if (format == CallFormat::json) {
    if (form_of(call.name, tools).has_reasoning && arguments.is_object())
      arguments.erase(kReasoningArgument);
    // On one line, a small model puts the closing braces inside a string of code.
    return to_indented_text({{"name", call.name}, {"arguments", arguments}});
  }
  const std::string key = form_of(call.name, tools).block_argument;
  const bool has_block = !key.empty() && member(arguments, key).is_string();
  std::vector<std::string> members;
  for (const auto& [name, value] : arguments.items()) {
    if (!has_block || name != key)
      members.push_back(fmt::format("{}: {}", to_text(name), to_text(value)));
  }
  if (has_block) {
    const std::string block = string_member(arguments, key);
    members.push_back(fmt::format("{}:\n```\n{}{}```", to_text(key), block,
                                  block.empty() || block.ends_with('\n') ? "" : "\n"));
  }
  return fmt::format(R"({{"name": {}, "arguments": {{{}{})", to_text(call.name),
                     join(members, ", "), has_block ? "" : "}}");
}

std::optional<ToolCall> read_call_text(std::string_view text, std::span<const ToolSpec> tools) {
  Json json = json_or_null(text);
  if (json.is_null()) json = read_with_block(text, tools);
  if (!member(json, "name").is_string()) return std::nullopt;
  return ToolCall{"", string_member(json, "name"),
                  to_text(json.value("arguments", Json::object()))};
}

std::string take_reasoning(ToolCall& call, std::span<const ToolSpec> tools) {
  Json arguments = json_or_null(call.arguments);
  if (!form_of(call.name, tools).has_reasoning ||
      !member(arguments, kReasoningArgument).is_string())
    return "";
  std::string reasoning = string_member(arguments, kReasoningArgument);
  arguments.erase(kReasoningArgument);
  call.arguments = to_text(arguments);
  return reasoning;
}

}  // namespace tenon
