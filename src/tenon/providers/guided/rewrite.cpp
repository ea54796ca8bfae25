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

/// A long prompt would take too long to read again.
std::string latest_task(const Messages& messages) {
  constexpr std::size_t kMaxBytes = 2000;
  std::string_view task;
  for (const Message& message : messages) {
    for (const Text* text : message.all<Text>()) {
      if (message.role == Role::user && !text->is_note) task = trim(text->text);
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

std::optional<std::string_view> code_to_rewrite(const Request& request, const CallHead& head) {
  const ToolResult* read = fresh_result(request, head.arguments);
  if (read == nullptr || !read->facts.shows_short_code) return std::nullopt;
  return read->without_instructions();
}

std::string rewrite_prompt(const Request& request, const CallHead& head, std::string_view code) {
  const std::string path = head.arguments.front();
  return fmt::format("{}:\n```{}\n{}{}```\n\n{}\nReply with the whole new file in one code block.",
                     path, language_of(path), code, code.ends_with('\n') ? "" : "\n",
                     latest_task(request.messages));
}

bool is_self_contained(const Request& request) {
  const Messages& messages = request.messages;
  if (messages.size() != 3 || messages.back().blocks.size() != 1) return false;
  std::vector<const Text*> said = messages[0].all<Text>();
  std::erase_if(said, [](const Text* text) { return text->is_boilerplate; });
  const auto results = messages.back().all<ToolResult>();
  return said.size() == 1 && said.front()->images.empty() &&
         trim(said.front()->text) == latest_task(messages) && results.size() == 1 &&
         results.front()->facts.instruction_bytes == 0;
}

Request without_history(const Request& request, std::string_view agent_rules) {
  std::string_view system = request.system;
  if (system.starts_with(agent_rules)) system.remove_prefix(agent_rules.size());
  return {.system = std::string(trim(system)),
          .messages = {},
          .max_output_tokens = request.max_output_tokens,
          .sample = request.sample};
}

Request with_head(Request first, const CallHead& head) {
  first.messages.push_back({Role::assistant, {Text{head.text + "}}"}}});
  return first;
}

Request block_request(Request before, std::string prompt) {
  // A small model can fall into writing without end, which costs minutes on a CPU.
  constexpr std::int64_t kRoomForMore = 500;
  if (!before.max_output_tokens) before.max_output_tokens = kRoomForMore + std::ssize(prompt) / 2;
  // A model likes to start in its own way. But after a history of calls, it would start another.
  before.grammar = code_grammar(before.messages.empty());
  before.messages.push_back({Role::user, {Text{std::move(prompt)}}});
  return before;
}

std::string_view block_in(std::string_view reply) {
  const std::size_t line_end = reply.starts_with("```") ? std::string::npos : reply.find("\n```");
  return line_end == std::string::npos ? reply : reply.substr(line_end + 1);
}

bool is_copy(std::string_view reply, std::string_view code) {
  const std::string_view block = trim(block_in(reply));
  const std::size_t start = block.find('\n');
  return start != std::string::npos && block.ends_with("\n```") &&
         trim(block.substr(start, block.rfind('\n') - start)) == trim(code);
}

}  // namespace tenon
