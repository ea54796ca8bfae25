#include "tenon/providers/guided/prompt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/schema.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/guided/grammar.hpp"

namespace tenon {
namespace {

ToolSpec answer_tool(std::span<const ToolSpec> tools) {
  return {answer_tool_name(tools), "Reply to the user, when the task is done.",
          parse_json(R"({"type":"object","properties":{"text":{"type":"string"}},
                         "required":["text"]})")};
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

std::string message_text(const Message& message, std::span<const ToolSpec> tools,
                         CallFormat format) {
  if (std::string written = written_text(message); !written.empty()) return written;
  std::vector<std::string> parts;
  for (const ToolCall* call : message.all<ToolCall>())
    parts.push_back(call_text(*call, tools, format));
  for (const ToolResult* result : message.all<ToolResult>()) {
    const std::string_view content = result->content;
    parts.push_back(fmt::format("<tool_response>\n{}{}</tool_response>", content,
                                content.ends_with('\n') ? "" : "\n"));
  }
  const std::string text = message.text();
  if (message.role == Role::user && !text.empty()) parts.push_back(text);
  if (parts.empty())
    parts.push_back(
        call_text({"", answer_tool_name(tools), to_text({{"text", text}})}, tools, format));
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

/// It never changes back to false, so the prompt stays cached.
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
std::string example_text(const Messages& example, std::span<const ToolSpec> tools,
                         CallFormat format) {
  std::string text;
  for (const Message& message : example) {
    for (const ToolCall* call : message.all<ToolCall>()) {
      if (!has_tool(tools, call->name)) return "";
    }
    const std::string_view opening = text.empty() ? "\nUser: " : "";
    text += fmt::format("{}{}\n", message.role == Role::user ? opening : "You: ",
                        message_text(message, tools, format));
  }
  return text;
}

/// Without the optional arguments that none of `texts` names, if the tool has a guided form.
ToolSpec without_rare_arguments(const ToolSpec& tool, std::span<const std::string_view> texts) {
  ToolSpec brief = tool;
  const Schema schema(tool.parameters);
  for (const std::string& name : schema.property_names()) {
    const auto names_it = [&](std::string_view text) { return contains(text, name); };
    if (!tool.guided.description.empty() && !schema.is_required(name) &&
        std::ranges::none_of(texts, names_it))
      brief.parameters["properties"].erase(name);
  }
  return brief;
}

std::string tool_line(const ToolSpec& tool) {
  return fmt::format("- {}: {}\n", signature(without_rare_arguments(tool, {})),
                     tool.guided.description.empty() ? tool.description : tool.guided.description);
}

/// A model that wants an argument which the grammar lacks takes any that it has. So a rare one is
/// allowed only when the tool's description or a result has pointed to it.
std::string grammar_for(const std::vector<const ToolSpec*>& choices, const Request& request,
                        bool wants_rewrite) {
  std::vector<std::string_view> texts = {""};  // The first is the description of each tool in turn.
  for (const Message& message : request.messages) {
    for (const ToolResult* result : message.all<ToolResult>()) texts.push_back(result->content);
  }
  std::vector<ToolSpec> tools;
  tools.reserve(choices.size());
  for (const ToolSpec* tool : choices) {
    const ToolSpec& form = wants_rewrite ? rewriting_form(*tool, request.tools) : *tool;
    texts.front() = form.guided.description;
    tools.push_back(without_rare_arguments(form, texts));
    tools.back().name = tool->name;
  }
  return call_grammar(tools, wants_rewrite);
}

std::string instructions(const Request& request, std::span<const Messages> examples,
                         CallFormat format) {
  const std::span<const ToolSpec> tools = request.tools;
  std::string text = "Reply with one call at a time. Tools:\n";
  for (const ToolSpec& tool : tools) {
    if (tool.guided.is_shown) text += tool_line(tool);
  }
  text += tool_line(answer_tool(tools));
  std::string shown;
  // A small model answers in the language of the last examples, whatever it is told.
  const bool chinese = user_wrote_chinese(request.messages);
  for (const auto& example : examples) {
    if (chinese || !user_wrote_chinese(example)) shown += example_text(example, tools, format);
  }
  return shown.empty() ? text + R"(A call is JSON: {"name": TOOL, "arguments": {...}})"
                       : text + "\nExamples, from another workspace:\n" + shown;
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

std::string keep_written_text(const std::string& written, const ToolCall& meant,
                              std::span<const ToolSpec> tools, CallFormat format) {
  std::optional<ToolCall> read = read_call_text(written, tools);
  if (read) take_reasoning(*read, tools);
  const bool says_the_same = read && read->name == meant.name && read->arguments == meant.arguments;
  return says_the_same && written != call_text(meant, tools, format) ? to_text(written) : "";
}

Request guided_request(const Request& request, std::span<const Messages> examples,
                       const Offer& offer, CallFormat format) {
  Request guided{request.system + "\n\n" + instructions(request, examples, format), {}};
  for (const Message& message : request.messages)
    guided.messages.push_back({message.role, {Text{message_text(message, request.tools, format)}}});
  const ToolSpec answer = answer_tool(request.tools);
  std::vector<const ToolSpec*> choices = offer.tools;
  if (offer.has_answer) choices.push_back(&answer);
  if (format == CallFormat::blocks) {
    guided.grammar = grammar_for(choices, request, offer.wants_rewrite);
  } else {
    for (const ToolSpec* tool : choices) guided.reply_schema["anyOf"].push_back(call_schema(*tool));
  }
  guided.max_output_tokens = request.max_output_tokens;
  guided.sample = request.sample;
  return guided;
}

}  // namespace tenon
