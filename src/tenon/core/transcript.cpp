#include "tenon/core/transcript.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "tenon/core/json.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {
namespace {

constexpr std::size_t kMaxCallIdSize = 40;
constexpr const char* kLostResult =
    "The result of this call was lost. Check whether it took effect before you repeat it.";

std::string object_or_empty(const std::string& arguments) {
  const std::optional<Json> parsed = try_parse_json(arguments);
  return parsed && parsed->is_object() ? to_text(*parsed) : "{}";
}

class Normaliser {
 public:
  void add(const Message& message) {
    if (message.role == Role::assistant) add_reply(message);
    for (const Block& block : message.blocks) {
      if (const auto* result = std::get_if<ToolResult>(&block)) place_result(*result);
      const auto* text = std::get_if<Text>(&block);
      if (text != nullptr && message.role == Role::user && !is_blank(text->text)) {
        append(Role::user, Text{make_valid_utf8(text->text)});
      }
    }
  }

  std::vector<Message> take() { return std::move(messages_); }

 private:
  /// Where the result of a call belongs, once it turns up.
  struct Slot {
    std::string original_id;
    std::size_t message;
    std::size_t block;
  };

  void append(Role role, Block block) {
    if (messages_.empty() && role == Role::assistant) {
      messages_.push_back({Role::user, {Text{"(The start of this conversation is missing.)"}}});
    }
    if (messages_.empty() || messages_.back().role != role) messages_.push_back({role, {}});
    messages_.back().blocks.push_back(std::move(block));
  }

  /// Blocks keep their order, as services check that signed reasoning has not moved.
  void add_reply(const Message& reply) {
    const auto calls = reply.all<ToolCall>();
    if (calls.empty() && is_blank(reply.text())) return;  // Thinking alone is refused.
    for (const Block& block : reply.blocks) {
      if (auto sound = sound_block(block)) append(Role::assistant, std::move(*sound));
    }
    messages_.back().model = reply.model;
    await_results(calls);
  }

  std::optional<Block> sound_block(const Block& block) {
    if (const auto* call = std::get_if<ToolCall>(&block)) {
      return ToolCall{unique_id(call->id),
                      is_valid_tool_name(call->name) ? call->name : "invalid_name",
                      object_or_empty(call->arguments), call->wire_fields};
    }
    const auto* text = std::get_if<Text>(&block);
    if (text != nullptr && !is_blank(text->text)) {
      return Text{make_valid_utf8(text->text), text->wire_fields};
    }
    const auto* thought = std::get_if<Reasoning>(&block);
    if (thought == nullptr || (thought->text.empty() && thought->signature.empty())) return {};
    return Reasoning{make_valid_utf8(thought->text), make_valid_utf8(thought->field),
                     make_valid_utf8(thought->signature)};
  }

  void await_results(const std::vector<const ToolCall*>& calls) {
    std::vector<std::string> ids;
    for (const ToolCall* call : messages_.back().all<ToolCall>()) ids.push_back(call->id);
    for (const ToolCall* call : calls) {
      // A result that comes from now on is this call's, not that of an older one with its id.
      std::erase_if(open_, [&](const Slot& slot) { return slot.original_id == call->id; });
    }
    for (std::size_t i = 0; i < calls.size(); ++i) {
      append(Role::user, ToolResult{ids[i], kLostResult, Outcome::unknown});
      open_.push_back({calls[i]->id, messages_.size() - 1, i});
    }
  }

  void place_result(const ToolResult& result) {
    const auto slot = std::ranges::find(open_, result.call_id, &Slot::original_id);
    if (slot == open_.end()) return;
    auto& placed = std::get<ToolResult>(messages_[slot->message].blocks[slot->block]);
    placed.content = is_blank(result.content) ? "(no output)" : make_valid_utf8(result.content);
    placed.outcome = result.outcome;
    open_.erase(slot);
  }

  std::string unique_id(const std::string& wanted) {
    std::string id = wanted;
    bool usable = is_valid_tool_name(id) && id.size() <= kMaxCallIdSize;
    for (std::size_t number = ids_.size(); !usable || !ids_.insert(id).second; ++number) {
      id = fmt::format("call_{}", number);
      usable = true;
    }
    return id;
  }

  std::vector<Message> messages_;
  std::vector<Slot> open_;
  std::unordered_set<std::string> ids_;
};

/// For an entry that is older than the summary, and stays.
void adapt_to_summary(Entry& entry, const Compaction& compaction) {
  std::erase_if(entry.message.blocks, [](const Block& block) {
    const auto* thought = std::get_if<Reasoning>(&block);
    return thought != nullptr && !thought->signature.empty() && thought->field != kReasoningDetails;
  });
  for (Block& block : entry.message.blocks) {
    auto* result = std::get_if<ToolResult>(&block);
    if (result == nullptr || compaction.max_result_bytes == 0) continue;
    result->content = keep_ends(result->content, compaction.max_result_bytes,
                                "\n[Cut here, for lack of room. Ask for less at a time.]\n");
  }
}

}  // namespace

void Transcript::append(Entry entry) {
  entry.number = entries_.empty() ? 1 : entries_.back().number + 1;
  entries_.push_back(std::move(entry));
  if (journal_ != nullptr) journal_->add(entries_.back());
}

std::vector<Entry> visible_entries(std::span<const Entry> history) {
  const auto is_summary = [](const Entry& entry) { return entry.kind == Entry::Kind::summary; };
  const auto summary = std::find_if(history.rbegin(), history.rend(), is_summary);
  if (summary == history.rend()) return {history.begin(), history.end()};
  const Compaction& compaction = summary->compaction;
  std::vector<Entry> visible = {*summary};
  for (const Entry& entry : history) {
    if (is_summary(entry) ||
        (entry.number < compaction.keep_from && entry.number != compaction.prompt))
      continue;
    visible.push_back(entry);
    if (entry.number < summary->number) adapt_to_summary(visible.back(), compaction);
  }
  return visible;
}

std::vector<Message> normalise(std::span<const Entry> history) {
  Normaliser normaliser;
  for (const Entry& entry : history) normaliser.add(entry.message);
  return normaliser.take();
}

}  // namespace tenon
