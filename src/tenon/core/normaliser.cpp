#include "tenon/core/normaliser.hpp"

#include <fmt/format.h>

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

}  // namespace

void Normaliser::add(const Message& message, bool is_note) {
  if (message.role == Role::assistant) add_reply(message);
  for (const Block& block : message.blocks) {
    if (const auto* result = std::get_if<ToolResult>(&block)) place_result(*result);
    const auto* text = std::get_if<Text>(&block);
    if (text != nullptr && message.role == Role::user && !is_blank(text->text)) {
      append(Role::user,
             Text{make_valid_utf8(text->text), "", text->images, text->is_boilerplate, is_note});
    }
  }
}

void Normaliser::append(Role role, Block block) {
  if (messages_.empty() && role == Role::assistant) {
    messages_.push_back({Role::user, {Text{"(The start of this conversation is missing.)"}}});
  }
  if (messages_.empty() || messages_.back().role != role) messages_.push_back({role, {}});
  last().blocks.push_back(std::move(block));
}

/// Blocks keep their order, as services check that signed reasoning has not moved.
void Normaliser::add_reply(const Message& reply) {
  const auto calls = reply.all<ToolCall>();
  if (calls.empty() && is_blank(reply.text())) return;  // Services reject reasoning alone.
  for (const Block& block : reply.blocks) {
    if (auto valid = valid_block(block)) append(Role::assistant, std::move(*valid));
  }
  last().model = reply.model;
  await_results(calls);
}

std::optional<Block> Normaliser::valid_block(const Block& block) {
  if (const auto* call = std::get_if<ToolCall>(&block)) {
    return ToolCall{unique_id(call->id),
                    is_valid_tool_name(call->name) ? call->name : "invalid_name",
                    object_or_empty(call->arguments), call->wire_fields, call->from_text};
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

void Normaliser::await_results(const std::vector<const ToolCall*>& calls) {
  std::vector<std::string> ids;
  for (const ToolCall* call : messages_.back().all<ToolCall>()) ids.push_back(call->id);
  for (const ToolCall* call : calls) {
    // A later result belongs to this call, not to an older call with the same id.
    std::erase_if(open_, [&](const Slot& slot) { return slot.original_id == call->id; });
  }
  for (std::size_t i = 0; i < calls.size(); ++i) {
    append(Role::user, ToolResult{ids[i], kLostResult, Outcome::unknown});
    open_.push_back({calls[i]->id, messages_.size() - 1, i});
  }
}

void Normaliser::place_result(const ToolResult& result) {
  const auto slot = std::ranges::find(open_, result.call_id, &Slot::original_id);
  if (slot == open_.end()) return;
  auto& placed = std::get<ToolResult>(messages_.edit(slot->message).blocks[slot->block]);
  placed.content = is_blank(result.content) ? "(no output)" : make_valid_utf8(result.content);
  placed.outcome = result.outcome;
  placed.parts = result.parts;
  placed.facts = result.facts;
  placed.images = result.images;
  open_.erase(slot);
}

std::string Normaliser::unique_id(const std::string& wanted) {
  std::string id = wanted;
  bool usable = is_valid_tool_name(id) && id.size() <= kMaxCallIdSize;
  for (std::size_t number = ids_.size(); !usable || !ids_.insert(id).second; ++number) {
    id = fmt::format("call_{}", number);
    usable = true;
  }
  return id;
}

}  // namespace tenon
