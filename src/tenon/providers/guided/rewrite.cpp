#include "tenon/providers/guided/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "tenon/core/text.hpp"
#include "tenon/providers/guided/call_text.hpp"
#include "tenon/providers/guided/grammar.hpp"
#include "tenon/providers/guided/offer.hpp"

namespace tenon {
namespace {

/// tenon's own notes are in brackets. A command's output may follow on the next lines.
bool is_note(std::string_view text) {
  return text.starts_with('(') &&
         (trim(text).ends_with(')') || text.substr(0, text.find('\n')).ends_with(')'));
}

/// A long prompt would take too long to read again.
std::string latest_task(const Messages& messages) {
  constexpr std::size_t kMaxBytes = 2000;
  std::string_view task;
  for (const Message& message : messages) {
    for (const Text* text : message.all<Text>()) {
      if (message.role == Role::user && !is_note(text->text)) task = trim(text->text);
    }
  }
  return std::string(task.size() > kMaxBytes ? "Change it as I asked." : task);
}

std::string language_of(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  return extension == ".py" ? "python" : replace_all(extension, ".", "");
}

}  // namespace

std::string CallHead::with_block(std::string_view block) const {
  return fmt::format("{}, {}:\n{}", text, to_text(block_argument), block);
}

std::optional<CallHead> read_call_head(std::string_view text, std::span<const ToolSpec> tools) {
  if (!text.ends_with(',')) return std::nullopt;
  const std::string head(text.substr(0, text.size() - 1));
  const Json call = json_or_null(head + "}}");
  const auto tool = std::ranges::find(tools, string_member(call, "name"), &ToolSpec::name);
  if (tool == tools.end()) return std::nullopt;
  const std::string& block_argument = rewriting_form(*tool, tools).guided.block_argument;
  const Json& arguments = member(call, "arguments");
  if (block_argument.empty() || arguments.empty() || !arguments.front().is_string())
    return std::nullopt;
  return CallHead{head, block_argument, arguments};
}

std::optional<std::string> rewrite_prompt(const Request& request, const CallHead& head) {
  const ToolResult* read = fresh_result(request, head.arguments);
  if (read == nullptr || !read->facts.shows_short_code) return std::nullopt;
  const std::string path = head.arguments.front();
  const std::string_view content = read->content;
  const std::string_view code =
      content.substr(0, content.size() - std::min(content.size(), read->facts.instruction_bytes));
  return fmt::format("{}:\n```{}\n{}{}```\n\n{}\nReply with the whole new file in one code block.",
                     path, language_of(path), code, code.ends_with('\n') ? "" : "\n",
                     latest_task(request.messages));
}

Request block_request(Request first, const CallHead& head, std::string prompt) {
  // A small model can fall into writing without end, which costs minutes on a CPU.
  constexpr std::int64_t kRoomForMore = 500;
  if (!first.max_output_tokens) first.max_output_tokens = kRoomForMore + std::ssize(prompt) / 2;
  first.messages.push_back({Role::assistant, {Text{head.text + "}}"}}});
  first.messages.push_back({Role::user, {Text{std::move(prompt)}}});
  first.grammar = code_grammar();
  return first;
}

}  // namespace tenon
