#include "tenon/acp/session_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/acp/call_content.hpp"
#include "tenon/core/text.hpp"

namespace tenon::acp {
namespace {

constexpr std::string_view kAnswerChunk = "agent_message_chunk";
constexpr std::string_view kThoughtChunk = "agent_thought_chunk";
constexpr std::string_view kUserChunk = "user_message_chunk";

/// Null unless every price is known, and in one currency.
Json cost_of(const SessionStatus& status) {
  Cost sum{0, status.currency};
  for (const auto& [model, usage] : status.spending) {
    if (!usage.cost || usage.cost->currency != sum.currency) return nullptr;
    sum.amount += usage.cost->amount;
  }
  return sum.currency.empty() ? Json() : Json{{"amount", sum.amount}, {"currency", sum.currency}};
}

std::ptrdiff_t first_changed_line(const std::string& before, const std::string& after) {
  return std::count(after.begin(), std::ranges::mismatch(before, after).in2, '\n') + 1;
}

}  // namespace

void SessionView::show(const Event& event) {
  std::visit([this](const auto& typed) { on(typed); }, event);
}

void SessionView::update(std::string_view kind, const Json& fields) {
  client_.update(session_, kind, fields);
}

void SessionView::send_chunk(std::string_view kind, const std::string& text) {
  if (text.empty()) return;
  const bool follows_same = last_kind_ == kind;
  const bool is_new = message_id_.empty() || !follows_same;
  if (is_new) message_id_ = random_hex(16);
  last_kind_ = kind;
  // An editor that ignores the ids joins messages that follow each other.
  const std::string gap = is_new && follows_same && kind != kUserChunk ? "\n\n" : "";
  update(kind, {{"content", text_block(gap + text)}, {"messageId", message_id_}});
}

void SessionView::send_apart(std::string_view kind, const std::string& text) {
  message_id_.clear();
  send_chunk(kind, text);
  message_id_.clear();
}

void SessionView::say(const std::string& markdown) { send_apart(kAnswerChunk, markdown); }

void SessionView::send_answer(const StreamedText::Piece& piece) {
  if (piece.starts_again)
    say(fmt::format("(The text above is withdrawn. {})", escaped(retry_cause_)));
  send_chunk(kAnswerChunk, piece.text);
}

void SessionView::end_reply() {
  send_answer(text_.finish());
  reasoning_.finish();
  retry_cause_.clear();
  message_id_.clear();
}

void SessionView::end_turn() {
  end_reply();
  last_kind_.clear();
  warned_.clear();
}

/// When a stop check has rejected an answer, the retry is the next step.
void SessionView::on(const StepEvent& /*event*/) {
  if (retry_cause_.empty()) end_reply();
}

void SessionView::on(const TextEvent& event) { send_answer(text_.add(event.text)); }

void SessionView::on(const ReasoningEvent& event) {
  const StreamedText::Piece piece = reasoning_.add(event.text);
  if (piece.starts_again) message_id_.clear();
  send_chunk(kThoughtChunk, piece.text);
}

std::string SessionView::absolute(const std::string& path) const {
  const fs::path base = path.starts_with("..") ? real_path(folder_) : folder_;
  const fs::path whole = (base / path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

void SessionView::on(const CallEvent& event) {
  end_reply();
  const ToolCall& call = event.call;
  Json& locations = calls_[call.id].locations;
  for (const std::string& path : event.paths) {
    if (event.kind != ActionKind::command) locations.push_back({{"path", absolute(path)}});
  }
  Json fields = call_heading(call.id, call.name, event.kind, event.title);
  fields.update({{"name", call.name},
                 {"status", "in_progress"},
                 {"locations", locations},
                 {"rawInput", try_parse_json(call.arguments).value_or(call.arguments)}});
  if (!event.parent.empty()) fields["_meta"] = {{"tenon", {{"parent", event.parent}}}};
  last_kind_.clear();
  update("tool_call", fields);
}

std::string SessionView::file_of(const std::string& call) const {
  const auto found = calls_.find(call);
  return found == calls_.end() || found->second.locations.size() != 1
             ? ""
             : string_member(found->second.locations.front(), "path");
}

void SessionView::show_running(const std::string& call) {
  if (calls_.contains(call))
    update("tool_call_update", {{"toolCallId", call}, {"status", "in_progress"}});
}

void SessionView::on(const OutputEvent& event) {
  if (is_blank(event.text)) return;
  update("tool_call_update", {{"toolCallId", event.call_id},
                              {"content", Json::array({markdown_item(fenced(event.text))})}});
}

void SessionView::add_change(const std::string& call, const std::string& path,
                             const FileText& before, const FileText& after) {
  RunningCall& running = calls_[call];
  if (running.changes.empty()) running.locations.clear();
  running.changes.push_back(
      diff_item(absolute(path), before.exists ? Json(before.text) : Json(), after.text));
  running.locations.push_back(
      {{"path", absolute(path)}, {"line", first_changed_line(before.text, after.text)}});
}

void SessionView::on(const ResultEvent& event) {
  const ToolResult& result = event.result;
  const RunningCall call = std::move(calls_[result.call_id]);
  calls_.erase(result.call_id);
  const bool has_run = result.outcome == Outcome::executed;
  Json fields = {{"toolCallId", result.call_id},
                 {"status", has_run ? "completed" : "failed"},
                 {"content", call.changes},
                 {"rawOutput", {{"outcome", name_of(result.outcome)}, {"text", result.content}}}};
  if (result.facts.exit_code) fields["rawOutput"]["exit_code"] = *result.facts.exit_code;
  if (!call.changes.empty()) fields["locations"] = call.locations;
  if (call.changes.empty() || !has_run) {
    for (Json& item : result_items(result)) fields["content"].push_back(std::move(item));
  }
  update("tool_call_update", fields);
}

void SessionView::on(const PlanEvent& event) {
  Json entries = Json::array();
  for (const PlanItem& item : event.items) {
    entries.push_back({{"content", item.text},
                       {"priority", "medium"},
                       {"status", item.status == "done" ? "completed" : item.status}});
  }
  update("plan", {{"entries", std::move(entries)}});
}

void SessionView::on(const CheckEvent& event) {
  end_reply();
  say(describe(event) + (event.passed ? "" : "\n" + fenced(event.output)));
}

/// Where an editor has no place for notices, those that pass go with the model's thoughts, so that
/// they are no part of the answer.
void SessionView::tell(const std::string& message, bool is_warning) {
  if (message.empty() || (is_warning && !warned_.insert(message).second)) return;
  if (client_.shows_notices)
    return update("notice", {{"severity", is_warning ? "warning" : "info"}, {"title", message}});
  send_apart(is_warning ? kAnswerChunk : kThoughtChunk, "tenon: " + escaped(message));
}

void SessionView::on(const NoticeEvent& event) {
  if (event.kind == NoticeEvent::Kind::repair) return;
  if (event.kind == NoticeEvent::Kind::retry && event.call_id.empty()) {
    retry_cause_ = event.message;
    text_.retry();
    reasoning_.retry();
    // A remark would cut a text in two that may go on seamlessly.
    if (!client_.shows_notices && (text_.has_shown() || reasoning_.has_shown())) return;
  }
  tell(event.message, event.kind == NoticeEvent::Kind::warning);
}

void SessionView::on(const ProgressEvent& event) {
  constexpr std::chrono::seconds kInterval{10};
  if (event.total > 0 && (event.done == 0 || Clock::now() < last_progress_ + kInterval)) return;
  last_progress_ = Clock::now();
  tell(describe(event), false);
}

void SessionView::show_usage(const SessionStatus& status) {
  Json usage = {{"used", status.tokens_used}, {"size", status.window}};
  if (Json cost = cost_of(status); !cost.is_null()) usage["cost"] = std::move(cost);
  if (usage != usage_) update("usage_update", usage_ = std::move(usage));
}

void SessionView::replay(const Block& block, Role role, const SessionPreview& preview) {
  std::visit(Overloaded{[&](const Text& text) {
                          send_apart(role == Role::user ? kUserChunk : kAnswerChunk, text.text);
                        },
                        [&](const Reasoning& thought) {
                          if (thought.field != kReasoningDetails)
                            send_apart(kThoughtChunk, thought.text);
                        },
                        [&](const ToolCall& call) { on(preview.calls.at(call.id)); },
                        [&](const ToolResult& result) {
                          if (calls_.contains(result.call_id)) on(ResultEvent{"", result, {}});
                        }},
             block);
}

void SessionView::replay(const SessionPreview& preview) {
  for (const PastTask& task : preview.history) {
    send_apart(kUserChunk, task.prompt);
    for (const Message& message : task.messages) {
      for (const Block& block : message.blocks) replay(block, message.role, preview);
    }
  }
  end_turn();
}

}  // namespace tenon::acp
