#include "tenon/core/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tenon/core/text.hpp"
#include "tenon/core/tokens.hpp"

namespace tenon {
namespace {

/// The size to which the longest pieces must be cut for all to fit.
std::int64_t fair_share(const std::vector<std::string>& pieces, std::int64_t max_tokens) {
  std::vector<std::int64_t> sizes;
  sizes.reserve(pieces.size());
  for (const std::string& piece : pieces) sizes.push_back(estimate_tokens(piece) + 1);
  std::ranges::sort(sizes);
  auto left = std::ssize(sizes);
  for (const std::int64_t size : sizes) {
    if (size * left > max_tokens) return max_tokens / left - 1;
    max_tokens -= size;
    --left;
  }
  return INT64_MAX;
}

/// A line for each piece. If there are too many to leave each a useful size, middle ones are
/// dropped.
std::string fit_pieces(std::vector<std::string> pieces, std::int64_t max_tokens) {
  constexpr std::int64_t kMinShare = 30;
  while (pieces.size() > 2 && fair_share(pieces, max_tokens) < kMinShare) {
    const auto gone = std::max<std::ptrdiff_t>(1, std::ssize(pieces) / 8);
    const auto first = pieces.begin() + std::ssize(pieces) / 3;
    pieces.erase(first, first + gone);
  }
  const std::int64_t share = fair_share(pieces, max_tokens);
  std::string text;
  for (const std::string& piece : pieces) text += within_tokens(piece, share) + "\n";
  return text;
}

std::vector<std::string> history_pieces(std::span<const Entry> entries) {
  std::vector<std::string> pieces;
  for (const Entry& entry : entries) {
    const Message& message = entry.message;
    if (entry.kind != Entry::Kind::summary && !is_blank(message.text())) {
      pieces.push_back((message.role == Role::user ? "User: " : "Agent: ") + message.text());
    }
    for (const ToolCall* call : message.all<ToolCall>()) {
      pieces.push_back(fmt::format("Agent called {} {}", call->name, call->arguments));
    }
    for (const ToolResult* result : message.all<ToolResult>()) {
      pieces.push_back("Result: " + result->content);
    }
  }
  return pieces;
}

}  // namespace

Request summary_request(std::span<const Entry> older, std::int64_t max_tokens,
                        std::int64_t summary_tokens) {
  const std::string system =
      "You summarise an agent's conversation, so that it can continue without it.";
  const std::string instruction = fmt::format(
      "Summarise the conversation above in at most {} words, in the user's language. Keep the "
      "facts and wishes that the user stated, what was found, which files were changed, what "
      "failed, and "
      "what is left to do. Write only the summary.",
      summary_tokens / 2);
  std::int64_t room = max_tokens - estimate_tokens(system + instruction) - 40;
  std::string text;
  if (!older.empty() && older.front().kind == Entry::Kind::summary) {
    text = within_tokens(older.front().message.text(), room / 2) + "\n";
    room -= estimate_tokens(text);
  }
  text += fit_pieces(history_pieces(older), room);
  const std::string prompt =
      fmt::format("<conversation>\n{}</conversation>\n\n{}", text, instruction);
  return {.system = system,
          .messages = {{Role::user, {Text{make_valid_utf8(prompt)}}}},
          .may_call = false};
}

std::string earlier_prompts(std::span<const Entry> entries, std::int64_t except,
                            std::int64_t max_tokens) {
  std::vector<std::string> prompts;
  for (const Entry& entry : entries) {
    const bool is_users =
        entry.kind == Entry::Kind::prompt || entry.kind == Entry::Kind::interjection;
    if (is_users && !entry.is_instruction_of(except))
      prompts.push_back("- " + entry.message.text());
    for (const ToolResult* result : entry.message.all<ToolResult>()) {
      if (!result->facts.user_words.empty()) prompts.push_back("- " + result->facts.user_words);
    }
  }
  return prompts.empty() ? "" : "The user said earlier:\n" + fit_pieces(prompts, max_tokens);
}

std::string lasting_results(std::span<const Entry> entries, std::span<const ToolSpec> tools,
                            std::int64_t max_tokens) {
  std::map<std::string, std::string> tool_of_call;
  std::map<std::string, std::string> latest;
  for (const Entry& entry : entries) {
    for (const ToolCall* call : entry.message.all<ToolCall>()) tool_of_call[call->id] = call->name;
    for (const ToolResult* result : entry.message.all<ToolResult>()) {
      const auto tool = std::ranges::find(tools, tool_of_call[result->call_id], &ToolSpec::name);
      if (tool != tools.end() && tool->outlasts_compaction &&
          result->outcome == Outcome::executed) {
        latest[tool->name] = result->content;
      }
    }
  }
  std::vector<std::string> pieces;
  pieces.reserve(latest.size());
  for (const auto& [name, content] : latest) {
    pieces.push_back(fmt::format("The last result of {} among them:\n{}", name, content));
  }
  return fit_pieces(pieces, max_tokens);
}

}  // namespace tenon
