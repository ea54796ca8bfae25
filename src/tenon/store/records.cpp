#include "tenon/store/records.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <array>

#include "tenon/core/event.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

// Neither can occur inside a record, where a string's quotes are escaped. So a record is found
// even if the line end before or after it is damaged.
constexpr std::string_view kRecordStart = R"({"version":)";
constexpr std::string_view kSumStart = R"(,"sum":")";

constexpr std::array<std::string_view, 8> kEntryKinds = {
    "prompt", "reply", "result", "note", "summary", "interjection", "plan", "restart"};

bool is_reply(const Entry& entry) { return entry.kind == Entry::Kind::reply; }

std::string checksum_ending(std::string_view body) {
  return fmt::format("{}{:016x}\"}}", kSumStart, XXH3_64bits(body.data(), body.size()));
}

void mask_strings(Json& value, const Redactor& redactor, std::string_view name = {}) {
  if (auto* text = value.get_ptr<std::string*>()) {
    if (name == "arguments") *text = redactor.mask_arguments(*text);
    *text = name == "message" ? redactor.mask_message(*text) : redactor.mask(std::move(*text));
  }
  if (!value.is_structured()) return;
  for (const auto& [key, child] : value.items()) mask_strings(child, redactor, key);
}

/// The intact record that `piece` starts with, or "".
std::string_view intact_record(std::string_view piece) {
  const std::size_t body_size = piece.find(kSumStart);
  if (body_size == std::string_view::npos) return {};
  const std::string ending = checksum_ending(piece.substr(0, body_size));
  return piece.substr(body_size).starts_with(ending) ? piece.substr(0, body_size + ending.size())
                                                     : "";
}

/// By the names that events use.
template <class Enum>
Enum enum_named(std::string_view name, Enum last, Enum fallback) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name_of(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  return fallback;
}

/// Adds those of the `optional` fields that have a value.
Json with_optional(Json fields, const Json& optional) {
  for (const auto& [name, value] : optional.items()) {
    if (!value.is_null() && value != false && value != Json("")) fields[name] = value;
  }
  return fields;
}

/// Null if there are none.
Json image_fields(const std::vector<Image>& images) {
  Json list;
  for (const Image& image : images)
    list.push_back({{"id", image.id},
                    {"media_type", image.media_type},
                    {"width", image.width},
                    {"height", image.height}});
  return list;
}

std::vector<Image> read_images(const Json& block) {
  std::vector<Image> images;
  for (const Json& image : array_member(block, "images")) {
    const auto side = [&](std::string_view key) {
      return static_cast<int>(std::clamp<std::int64_t>(integer_member(image, key), 0, 100'000));
    };
    images.push_back({string_member(image, "id"), string_member(image, "media_type"), side("width"),
                      side("height")});
  }
  return images;
}

Json block_fields(const Text& text) {
  return with_optional({{"type", "text"}, {"text", text.text}},
                       {{"wire_fields", text.wire_fields}, {"images", image_fields(text.images)}});
}

Json block_fields(const Reasoning& thought) {
  return {{"type", "reasoning"},
          {"text", thought.text},
          {"field", thought.field},
          {"signature", thought.signature}};
}

Json block_fields(const ToolCall& call) {
  return with_optional(
      {{"type", "call"}, {"id", call.id}, {"tool", call.name}, {"arguments", call.arguments}},
      {{"wire_fields", call.wire_fields}, {"from_text", call.from_text}});
}

Json block_fields(const ToolResult& result) {
  const ResultFacts& facts = result.facts;
  return with_optional(
      {{"type", "result"},
       {"id", result.call_id},
       {"outcome", name_of(result.outcome)},
       {"content", result.content}},
      {{"empty", facts.empty},
       {"cut", facts.cut},
       {"short_code", facts.shows_short_code},
       {"exit_code", facts.exit_code ? Json(*facts.exit_code) : Json()},
       {"user_words", facts.user_words},
       {"instruction_bytes", facts.instruction_bytes > 0 ? Json(facts.instruction_bytes) : Json()},
       {"images", image_fields(result.images)}});
}

Block read_block(const Json& block) {
  const auto field = [&](std::string_view key) { return string_member(block, key); };
  const auto flag = [&](std::string_view key) { return member(block, key) == true; };
  const std::string type = field("type");
  if (type == "reasoning") return Reasoning{field("text"), field("field"), field("signature")};
  if (type == "call")
    return ToolCall{field("id"), field("tool"), field("arguments"), field("wire_fields"),
                    flag("from_text")};
  if (type != "result") return Text{field("text"), field("wire_fields"), read_images(block)};
  ResultFacts facts{flag("empty"),
                    flag("cut"),
                    {},
                    field("user_words"),
                    static_cast<std::size_t>(integer_member(block, "instruction_bytes"))};
  facts.shows_short_code = flag("short_code");
  if (block.contains("exit_code"))
    facts.exit_code = static_cast<int>(integer_member(block, "exit_code"));
  return ToolResult{field("id"),
                    field("content"),
                    enum_named(field("outcome"), Outcome::unknown, Outcome::unknown),
                    {},
                    facts,
                    read_images(block)};
}

Usage read_usage(const Json& record) {
  const Json& counts = member(record, "usage");
  Usage usage{integer_member(counts, "input_tokens"), integer_member(counts, "output_tokens"),
              integer_member(counts, "cached_tokens")};
  if (const Json& cost = member(record, "cost"); member(cost, "amount").is_number())
    usage.cost = {member(cost, "amount").get<double>(), string_member(cost, "currency")};
  return usage;
}

}  // namespace

std::string record_line(std::string_view type, Json fields, const Redactor& redactor) {
  mask_strings(fields, redactor);
  const std::string rest = fields.empty() ? "{}" : to_text(fields);
  std::string body = fmt::format(R"({}{},"type":"{}"{}{})", kRecordStart, kSessionVersion, type,
                                 fields.empty() ? "" : ",", rest.substr(1, rest.size() - 2));
  body += checksum_ending(body) + "\n";
  return body;
}

std::size_t for_each_record(std::string_view text, const std::function<void(const Json&)>& visit) {
  std::size_t damaged = 0;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(kRecordStart, 1));
    text.remove_prefix(piece.size());
    const std::string_view intact = intact_record(piece);
    const std::optional<Json> record = intact.empty() ? std::nullopt : try_parse_json(intact);
    if (!trim(without_bom(piece.substr(record ? intact.size() : 0))).empty()) ++damaged;
    if (!record) continue;
    if (integer_member(*record, "version") > kSessionVersion) {
      throw config_error("A newer version of tenon wrote this session. Update tenon to open it.");
    }
    visit(*record);
  }
  return damaged;
}

Json entry_fields(const Entry& entry) {
  Json fields = {{"number", entry.number},
                 {"kind", kEntryKinds.at(static_cast<std::size_t>(entry.kind))},
                 {"blocks", Json::array()}};
  for (const Block& block : entry.message.blocks)
    std::visit([&](const auto& typed) { fields["blocks"].push_back(block_fields(typed)); }, block);
  if (is_reply(entry)) {
    if (!entry.message.model.empty()) fields["model"] = entry.message.model;
    fields["usage"] = to_json(entry.usage);
    if (entry.usage.cost) fields["cost"] = to_json(entry.usage.cost);
    fields["cut_off"] = entry.cut_off;
  }
  if (entry.kind == Entry::Kind::restart) fields["prompt"] = entry.compaction.prompt;
  if (entry.kind == Entry::Kind::summary) {
    fields["keep_from"] = entry.compaction.keep_from;
    fields["prompt"] = entry.compaction.prompt;
    fields["max_result_bytes"] = entry.compaction.max_result_bytes;
    fields["lowered_window"] = entry.compaction.lowered_window;
  }
  return fields;
}

Entry read_entry(const Json& record) {
  Entry entry;
  const auto* kind = std::ranges::find(kEntryKinds, string_member(record, "kind"));
  if (kind != kEntryKinds.end()) entry.kind = static_cast<Entry::Kind>(kind - kEntryKinds.begin());
  entry.message.role = is_reply(entry) ? Role::assistant : Role::user;
  for (const Json& block : array_member(record, "blocks"))
    entry.message.blocks.push_back(read_block(block));
  entry.message.model = string_member(record, "model");
  entry.usage = read_usage(record);
  entry.cut_off = member(record, "cut_off") == true;
  entry.compaction = {integer_member(record, "keep_from"), integer_member(record, "prompt"),
                      static_cast<std::size_t>(integer_member(record, "max_result_bytes")),
                      integer_member(record, "lowered_window")};
  entry.number = integer_member(record, "number");
  return entry;
}

Json ending_fields(const TaskState& task) {
  Json fields = to_json(DoneEvent{task});
  for (const char* key : {"type", "goal", "steps"}) fields.erase(key);
  if (!task.check) fields.erase("check");
  return fields;
}

void read_ending(const Json& record, TaskState& task) {
  task.status = enum_named(string_member(record, "status"), TaskStatus::failed, TaskStatus::failed);
  task.steps_used = static_cast<int>(integer_member(record, "steps_used"));
  task.answer = string_member(record, "answer");
  task.usage = read_usage(record);
  if (const Json& check = member(record, "check"); check.is_object())
    task.check = {string_member(check, "command"), member(check, "passed") == true,
                  static_cast<int>(integer_member(check, "attempts"))};
  const Json& error = member(record, "error");
  if (!error.is_object()) return;
  task.error =
      Error(enum_named(string_member(error, "kind"), ErrorKind::check, ErrorKind::provider),
            string_member(error, "message"));
}

Json progress_fields(const CheckProgress& progress) {
  return {{"command", progress.command},      {"max_attempts", progress.max_attempts},
          {"attempt", progress.attempt},      {"undoing", progress.is_undoing},
          {"prompt", progress.prompt_number}, {"undo_key", progress.undo_key},
          {"kept", progress.kept_files},      {"check_start", progress.check_start}};
}

CheckProgress read_progress(const Json& record) {
  CheckProgress progress{string_member(record, "command"),
                         static_cast<int>(integer_member(record, "max_attempts")),
                         static_cast<int>(integer_member(record, "attempt")),
                         member(record, "undoing") == true,
                         integer_member(record, "prompt"),
                         string_member(record, "undo_key")};
  progress.check_start = integer_member(record, "check_start");
  for (const auto& [path, state] : member(record, "kept").items()) {
    if (state.is_string()) progress.kept_files[path] = state;
  }
  return progress;
}

Json spending_fields(const Spending& spent) {
  return {
      {"model", spent.model}, {"usage", to_json(spent.usage)}, {"cost", to_json(spent.usage.cost)}};
}

Spending read_spending(const Json& record) {
  return {string_member(record, "model"), read_usage(record)};
}

}  // namespace tenon
