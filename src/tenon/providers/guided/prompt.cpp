#include "tenon/providers/guided/prompt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

ToolSpec answer_tool(std::span<const ToolSpec> tools) {
  return {answer_tool_name(tools),
          "Reply to the user, when no tool is needed or every part of the task is done.",
          parse_json(R"({"type":"object","properties":{"text":{"type":"string"}},
                         "required":["text"]})")};
}

/// The format in which open models are trained to write a call. It is indented because, on one
/// line, a small model puts the closing braces inside a string of code.
std::string call_text(const std::string& name, const Json& arguments) {
  return to_indented_text({{"name", name}, {"arguments", arguments}});
}

/// "" unless `keep_written_text` has kept it.
std::string written_text(const Message& message) {
  const auto calls = message.all<ToolCall>();
  const auto texts = message.all<Text>();
  if (message.role != Role::assistant || calls.size() + texts.size() != 1) return "";
  const Json kept =
      json_or_null(calls.empty() ? texts.front()->wire_fields : calls.front()->wire_fields);
  return kept.is_string() ? kept.get<std::string>() : "";
}

std::string message_text(const Message& message, const std::string& answer_name) {
  if (std::string written = written_text(message); !written.empty()) return written;
  std::vector<std::string> parts;
  for (const ToolCall* call : message.all<ToolCall>()) {
    parts.push_back(call_text(call->name, parse_json(call->arguments)));
  }
  for (const ToolResult* result : message.all<ToolResult>()) {
    const std::string_view content = result->content;
    parts.push_back(fmt::format("<tool_response>\n{}{}</tool_response>", content,
                                content.ends_with('\n') ? "" : "\n"));
  }
  const std::string text = message.text();
  if (message.role == Role::user && !text.empty()) parts.push_back(text);
  if (parts.empty()) parts.push_back(call_text(answer_name, {{"text", text}}));
  return join(parts, "\n");
}

/// More Chinese characters than spaces between words, and no kana, which would make it Japanese.
bool is_chinese(std::string_view text) {
  int lead = 0;
  for (; !text.empty(); text.remove_prefix(first_character(text).size)) {
    const char32_t code = first_character(text).code;
    if (code >= 0x3040 && code <= 0x30FF) return false;
    if (code >= 0x4E00 && code <= 0x9FFF) ++lead;
    if (code == ' ') --lead;
  }
  return lead > 0;
}

/// Once true, it stays so, and the prompt stays cached.
bool user_wrote_chinese(const Messages& messages) {
  return std::ranges::any_of(messages, [](const Message& message) {
    const std::string text = message.role == Role::user ? message.text() : "";
    return is_chinese(split(trim(text), '\n').back());
  });
}

bool has_tool(std::span<const ToolSpec> tools, const std::string& name) {
  return std::ranges::count(tools, name, &ToolSpec::name) > 0;
}

/// Empty if the example calls a tool that is not there.
std::string example_text(const Messages& example, std::span<const ToolSpec> tools) {
  std::string text;
  for (const Message& message : example) {
    for (const ToolCall* call : message.all<ToolCall>()) {
      if (!has_tool(tools, call->name)) return "";
    }
    const std::string_view opening = text.empty() ? "\nUser: " : "";
    text += fmt::format("{}{}\n", message.role == Role::user ? opening : "You: ",
                        message_text(message, answer_tool_name(tools)));
  }
  return text;
}

std::string instructions(const Request& request, std::span<const Messages> examples) {
  const std::span<const ToolSpec> tools = request.tools;
  std::string text =
      "Reply with one JSON object at a time: {\"name\": TOOL, \"arguments\": {...}}. The result "
      "comes back in <tool_response>.\nTools:\n";
  const auto describe = [&](const ToolSpec& tool) {
    text += fmt::format("- {}: {}\n", signature(tool), tool.description);
  };
  std::ranges::for_each(tools, describe);
  describe(answer_tool(tools));
  std::string shown;
  // A small model answers in the language of the last examples, whatever it is told.
  const bool chinese = user_wrote_chinese(request.messages);
  for (const auto& example : examples) {
    if (chinese || !user_wrote_chinese(example)) shown += example_text(example, tools);
  }
  return shown.empty() ? text : text + "\nExamples, from another workspace:\n" + shown;
}

Json call_schema(const ToolSpec& tool) {
  Json arguments = tool.parameters;
  if (!arguments.contains("additionalProperties")) arguments["additionalProperties"] = false;
  return {{"type", "object"},
          {"properties", {{"name", {{"const", tool.name}}}, {"arguments", std::move(arguments)}}},
          {"required", Json::array({"name", "arguments"})},
          {"additionalProperties", false}};
}

}  // namespace

std::string answer_tool_name(std::span<const ToolSpec> tools) {
  std::string name = "answer";
  while (has_tool(tools, name)) name += "_";
  return name;
}

std::string keep_written_text(const std::string& written, const ToolCall& meant) {
  const Json arguments = json_or_null(meant.arguments);
  const bool says_the_same =
      json_or_null(written) == Json{{"name", meant.name}, {"arguments", arguments}};
  return says_the_same && written != call_text(meant.name, arguments) ? to_text(written) : "";
}

Request guided_request(const Request& request, std::span<const Messages> examples,
                       const Offer& offer) {
  const ToolSpec answer = answer_tool(request.tools);
  Request guided{request.system + "\n\n" + instructions(request, examples), {}};
  for (const Message& message : request.messages) {
    guided.messages.push_back({message.role, {Text{message_text(message, answer.name)}}});
  }
  Json& choices = guided.reply_schema["anyOf"];
  for (const ToolSpec* tool : offer.tools) choices.push_back(call_schema(*tool));
  if (offer.has_answer) choices.push_back(call_schema(answer));
  guided.max_output_tokens = request.max_output_tokens;
  return guided;
}

}  // namespace tenon
