#include "tenon/cli/display.hpp"

#include <fmt/format.h>

#include "tenon/cli/printable.hpp"
#include "tenon/cli/terminal/result_excerpt.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split_lines(text)) lines += fmt::format("    {}", line);
  return lines;
}

std::string brief_result(const ToolResult& result) {
  if (result.outcome == Outcome::denied) return result.content;  // It says how to allow the call.
  const auto lines = split_lines(trim(result.content));
  if (lines.size() <= 1 || result.outcome != Outcome::executed)
    return one_line(result.content, 200);
  return fmt::format("{} (+{})", one_line(lines.front(), 80), count_of(lines.size() - 1, "line"));
}

}  // namespace

std::string task_summary(const TaskState& task) {
  return fmt::format("[{}] {}, {} tokens in ({} cached), {} out", name_of(task.status),
                     count_of(static_cast<std::size_t>(task.steps_used), "step"),
                     task.usage.input_tokens, task.usage.cached_tokens, task.usage.output_tokens);
}

void Display::show(const Event& event) {
  if (style.json) console_.out_masked(to_text(to_json(event)) + "\n");
  const bool for_people = std::holds_alternative<ProgressEvent>(event) ||
                          std::holds_alternative<NoticeEvent>(event) ||
                          std::holds_alternative<DoneEvent>(event);
  if (!style.json || style.trace || for_people) {
    std::visit([this](const auto& typed) { on(typed); }, event);
  }
}

void Display::on(const SessionEvent& event) {
  if (!style.trace) return;
  console_.note(fmt::format("[session] model {}, workspace {}, sandbox {}", event.model,
                            event.workspace, event.sandbox));
}

void Display::on(const StepEvent& event) {
  if (style.trace) console_.note(fmt::format("[step {}/{}]", event.step, event.max_steps));
  console_.status(model_has_replied_ ? "Waiting for the model"
                                     : "Waiting for the model; its first reply is the slowest");
}

void Display::on(const TextEvent& event) {
  remark_ += event.text;
  if (streams()) console_.out_masked(event.text);
}

void Display::on(const ReasoningEvent& /*event*/) { console_.status("The model is thinking"); }

void Display::on(const CallEvent& event) {
  end_remark();
  const ToolCall& call = event.call;
  const auto outer = indents_.find(event.parent);
  const std::string& indent = indents_[call.id] =
      outer == indents_.end() ? "" : outer->second + "  ";
  console_.note(fmt::format("{}* {} {}", indent, one_line(call.name, 80),
                            style.trace ? call.arguments : one_line(call.arguments, 160)));
  console_.status("Running");
}

void Display::on(const ResultEvent& event) {
  const ToolResult& result = event.result;
  const auto call = indents_.extract(result.call_id);
  console_.note((call ? call.mapped() : "") +
                (style.trace ? fmt::format("  {} in {} ms\n{}", name_of(result.outcome),
                                           event.time.count(), indented(result.content))
                             : "  " + brief_result(result)));
}

void Display::on(const OutputEvent& event) {
  if (console_.can_redraw()) console_.status(split(trim(event.text), '\n').back());
}

void Display::on(const PlanEvent& event) {
  for (const PlanItem& item : event.items) {
    const std::string_view open_mark = item.status == "pending" ? " " : ">";
    console_.note(fmt::format("  [{}] {}", item.status == "done" ? "x" : open_mark,
                              one_line(item.text, 300)));
  }
}

void Display::on(const NoticeEvent& event) {
  if (event.kind == NoticeEvent::Kind::retry && !streams()) remark_.clear();
  if (!remark_.empty() && event.kind == NoticeEvent::Kind::retry) end_remark();
  console_.note(fmt::format("{}: {}", name_of(event.kind), event.message));
}

void Display::on(const ProgressEvent& event) {
  if (event.total == 0) {
    if (streams() && !remark_.empty()) end_remark();
    console_.note(event.message);
    return console_.status("Working");
  }
  const std::size_t percent = event.done * 100 / event.total;
  const bool is_milestone = percent == 100 || (!console_.can_redraw() && percent % 25 == 0);
  if (is_milestone && event.unit == "bytes") return console_.note(describe(event));
  console_.status(percent == 100 ? "Waiting for the model" : describe(event));
}

void Display::on(const CheckEvent& event) {
  if (!streams()) remark_.clear();  // It is the answer, which `done` has if it is the last.
  end_remark();
  console_.note(describe(event));
  if (style.trace || !event.passed)
    console_.note(indented(
        style.trace ? event.output : join(excerpt_of({"", event.output, Outcome::failed}), "\n")));
}

void Display::on(const DoneEvent& event) {
  const TaskState& task = event.task;
  if (!streams() && !task.answer.empty()) remark_.clear();
  end_remark();
  if (!style.json && !streams() && !task.answer.empty()) {
    console_.out(task.answer + (task.answer.ends_with('\n') ? "" : "\n"));
  }
  if (task.error) console_.note(fmt::format("tenon: {}", task.error->what()));
  if (task.status == TaskStatus::interrupted) console_.note("Interrupted.");
  if (style.trace) console_.note(task_summary(task));
  console_.end_line();
}

void Display::end_remark() {
  model_has_replied_ = true;
  const std::string remark = std::exchange(remark_, {});
  if (!streams()) {
    if (!is_blank(remark)) console_.note(remark);
  } else if (!remark.empty() && !remark.ends_with('\n')) {
    console_.out("\n");
  }
}

}  // namespace tenon::cli
