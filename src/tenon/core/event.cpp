#include "tenon/core/event.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Arguments that are not JSON are shown as the string that the model wrote.
Json shown_arguments(const ToolCall& call) {
  if (call.arguments.empty()) return Json::object();
  return try_parse_json(call.arguments).value_or(call.arguments);
}

Json with_id(Json event, const char* field, const std::string& id) {
  if (!id.empty()) event[field] = id;
  return event;
}

Json event_json(const SessionEvent& event) {
  return {{"type", "session"},
          {"id", event.id},
          {"workspace", event.workspace},
          {"model", event.model},
          {"sandbox", event.sandbox}};
}

Json event_json(const StepEvent& event) {
  return {{"type", "step"}, {"step", event.step}, {"max_steps", event.max_steps}};
}

Json event_json(const TextEvent& event) { return {{"type", "text"}, {"text", event.text}}; }

Json event_json(const ReasoningEvent& event) {
  return {{"type", "reasoning"}, {"text", event.text}};
}

Json event_json(const CallEvent& event) {
  return with_id({{"type", "tool_call"},
                  {"id", event.call.id},
                  {"tool", event.call.name},
                  {"arguments", shown_arguments(event.call)}},
                 "parent", event.parent);
}

Json event_json(const ResultEvent& event) {
  Json json = {{"type", "tool_result"},
               {"id", event.result.call_id},
               {"tool", event.tool},
               {"outcome", name_of(event.result.outcome)},
               {"content", event.result.content},
               {"ms", event.time.count()}};
  if (const auto code = event.result.facts.exit_code) json["exit_code"] = *code;
  for (const Image& image : event.result.images)
    json["images"].push_back(
        {{"media_type", image.media_type}, {"width", image.width}, {"height", image.height}});
  return with_id(std::move(json), "parent", event.parent);
}

Json event_json(const OutputEvent& event) {
  return with_id({{"type", "output"}, {"text", event.text}}, "id", event.call_id);
}

Json event_json(const PlanEvent& event) {
  Json items = Json::array();
  for (const PlanItem& item : event.items)
    items.push_back({{"text", item.text}, {"status", item.status}});
  return {{"type", "plan"}, {"items", std::move(items)}};
}

Json event_json(const NoticeEvent& event) {
  return with_id({{"type", "notice"}, {"kind", name_of(event.kind)}, {"message", event.message}},
                 "id", event.call_id);
}

Json event_json(const ProgressEvent& event) {
  return {{"type", "progress"},
          {"message", event.message},
          {"done", event.done},
          {"total", event.total},
          {"unit", event.unit},
          {"seconds_left", event.seconds_left ? Json(*event.seconds_left) : Json()}};
}

Json event_json(const CheckEvent& event) {
  return {{"type", "check"},
          {"attempt", event.attempt},
          {"passed", event.passed},
          {"output", event.output}};
}

Json event_json(const DoneEvent& event) {
  const TaskState& task = event.task;
  Json steps = Json::array();
  for (const TaskStep& step : task.steps) {
    steps.push_back({{"tool", step.call.name},
                     {"arguments", shown_arguments(step.call)},
                     {"outcome", name_of(step.outcome)}});
  }
  Json error;
  if (task.error) error = {{"kind", name_of(task.error->kind())}, {"message", task.error->what()}};
  Json check;
  if (task.check)
    check = {{"command", task.check->command},
             {"passed", task.check->passed},
             {"attempts", task.check->attempts}};
  return {{"type", "done"},
          {"goal", task.goal},
          {"status", name_of(task.status)},
          {"steps_used", task.steps_used},
          {"steps", std::move(steps)},
          {"answer", task.answer},
          {"usage", to_json(task.usage)},
          {"cost", to_json(task.usage.cost)},
          {"error", std::move(error)},
          {"check", std::move(check)}};
}

}  // namespace

void ProgressMeter::reach(std::size_t done) {
  constexpr std::size_t kWorthShowing = 100'000;
  if (total_ < kWorthShowing || percent_ == done * 100 / total_) return;
  percent_ = done * 100 / total_;
  emit_(ProgressEvent{message_, done, total_});
}

std::string describe(const ProgressEvent& event) {
  if (event.total == 0) return event.message;
  return fmt::format("{}% of {}: {}{}", event.done * 100 / event.total,
                     event.unit == "bytes" ? human_size(event.total)
                                           : fmt::format("{} {}", event.total, event.unit),
                     event.message,
                     event.seconds_left > 0
                         ? fmt::format(", about {} s left", event.seconds_left.value_or(0))
                         : "");
}

std::string describe(const CheckEvent& event) {
  return fmt::format("The check {}{}.", event.passed ? "passed" : "failed",
                     event.attempt > 1 ? fmt::format(" in attempt {}", event.attempt) : "");
}

Json to_json(const Event& event) {
  return std::visit([](const auto& typed) { return event_json(typed); }, event);
}

Json to_json(const std::optional<Cost>& cost) {
  constexpr double kPrecision = 1e10;  // Sums of binary fractions would show 17 digits.
  if (!cost) return {};
  return {{"amount", std::round(cost->amount * kPrecision) / kPrecision},
          {"currency", cost->currency}};
}

Json to_json(const Usage& usage) {
  return {{"input_tokens", usage.input_tokens},
          {"output_tokens", usage.output_tokens},
          {"cached_tokens", usage.cached_tokens}};
}

std::string_view name_of(Outcome outcome) {
  constexpr std::array kNames = {"executed", "failed", "denied", "cancelled", "unknown"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::string_view name_of(TaskStatus status) {
  constexpr std::array kNames = {"done", "stopped", "interrupted", "failed"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view name_of(ErrorKind kind) {
  constexpr std::array kNames = {"config",  "auth",     "quota",   "rate_limit", "network",
                                 "context", "provider", "refusal", "storage",    "check"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(NoticeEvent::Kind kind) {
  constexpr std::array kNames = {"retry", "compaction", "repair", "warning"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace tenon
