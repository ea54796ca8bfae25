#include "tenon/cli/terminal/live_display.hpp"

#include <fmt/format.h>

#include "tenon/cli/printable.hpp"
#include "tenon/cli/terminal/result_excerpt.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

using namespace std::chrono_literals;

std::size_t text_columns() { return screen_size().columns - 1; }

std::string time_text(Clock::duration time) {
  return time < 1s ? fmt::format("{} ms", time / 1ms)
                   : fmt::format("{:.1f} s", static_cast<double>(time / 100ms) / 10);
}

StyledLines last_of(StyledLines lines, std::size_t count) {
  lines.erase(lines.begin(),
              lines.end() - static_cast<std::ptrdiff_t>(std::min(count, lines.size())));
  return lines;
}

void append_indented(StyledLines& lines, const StyledLines& more, std::size_t indent) {
  for (const StyledLine& line : more)
    lines.push_back(StyledLine(std::string(indent, ' ')).add(line));
}

}  // namespace

void LiveDisplay::show(const Event& event, bool in_full) {
  const std::lock_guard lock(mutex_);
  in_full_ = in_full;
  std::visit([this](const auto& typed) { on(typed); }, event);
  if (!unwritten_.empty()) draw();  // The rest waits for the next tick.
}

void LiveDisplay::say(std::string_view text, std::string_view look) {
  const std::lock_guard lock(mutex_);
  end_streams();
  keep_prose(text, look);
  draw();
}

void LiveDisplay::say_diff(std::string_view text, std::string_view path) {
  const std::lock_guard lock(mutex_);
  end_streams();
  keep(diff_lines(text, path, highlight_));
  draw();
}

void LiveDisplay::say_markdown(std::string_view text) {
  const std::lock_guard lock(mutex_);
  end_streams();
  keep(answer_.add(text, text_columns()));
  end_streams();
  draw();
}

void LiveDisplay::add_note(std::string_view text) {
  const std::lock_guard lock(mutex_);
  keep(StyledLine(text, style::kDim).wrapped(text_columns()));
  draw();
}

void LiveDisplay::show_last_result() {
  const std::lock_guard lock(mutex_);
  keep_prose(last_call_.empty() ? "There is no result yet." : "The result of " + last_call_,
             style::kBold);
  keep(styled_lines(last_result_));
  draw();
}

void LiveDisplay::set_busy(bool is_busy) {
  const std::lock_guard lock(mutex_);
  is_busy_ = is_busy;
  activity_ = "Working";
  active_since_ = Clock::now();
  if (!calls_.empty())
    calls_.back().started = active_since_;  // A question's time is not the call's.
  draw();
}

void LiveDisplay::set_draft(std::string draft) {
  const std::lock_guard lock(mutex_);
  draft_ = std::move(draft);
}

void LiveDisplay::skip_diff_of(std::string call_id) {
  const std::lock_guard lock(mutex_);
  previewed_call_ = std::move(call_id);
}

void LiveDisplay::on(const StepEvent& event) {
  end_streams();
  if (in_full_) keep_prose(fmt::format("[step {}/{}]", event.step, event.max_steps), style::kDim);
  activity_ = "Waiting for the model";
  active_since_ = Clock::now();
}

void LiveDisplay::on(const TextEvent& event) {
  end_reasoning();
  keep(answer_.add(event.text, text_columns()));
  activity_ = "Writing";
}

void LiveDisplay::on(const ReasoningEvent& event) {
  keep(reasoning_.add(event.text, text_columns()));
  activity_ = "Thinking";
}

void LiveDisplay::on(const CallEvent& event) {
  end_streams();
  if (in_full_) keep_prose(event.call.name + " " + event.call.arguments, style::kDim);
  calls_.push_back({event.call.id, event.parent, one_line(event.call.name + " " + event.title, 400),
                    event.kind, event.paths.empty() ? "" : event.paths.front()});
}

void LiveDisplay::on(const OutputEvent& event) {
  const auto call = std::ranges::find(calls_, event.call_id, &RunningCall::id);
  if (call != calls_.end()) call->output = event.text;
}

std::size_t LiveDisplay::depth_of(const std::string& parent) const {
  const auto outer = std::ranges::find(calls_, parent, &RunningCall::id);
  return outer == calls_.end() || outer->parent == parent ? 0 : 1 + depth_of(outer->parent);
}

StyledLines LiveDisplay::result_lines(const ResultEvent& event, RunningCall call) const {
  const std::string& content = event.result.content;
  const bool succeeded = event.result.outcome == Outcome::executed;
  const StyledLine time("  " + time_text(event.time), style::kDim);
  const std::size_t room =
      text_columns() - std::min(text_columns(), 2 * depth_of(call.parent) + time.width());
  StyledLines lines = {StyledLine(succeeded ? "✓ " : "✗ ", succeeded ? style::kGreen : style::kRed)
                           .add(call.label)
                           .clipped(room)
                           .add(time)};
  if (call.unlisted_calls > 0)
    call.inner_lines.emplace_back("and " + count_of(call.unlisted_calls, "more call"), style::kDim);
  append_indented(lines, call.inner_lines, 2);
  if (in_full_) return append_indented(lines, styled_lines(content, style::kDim), 2), lines;
  for (const ResultPart& part : event.result.parts) {
    if (part.kind == ResultPart::Kind::diff && event.result.call_id != previewed_call_)
      append_indented(
          lines,
          diff_lines(part.data, call.path, event.parent.empty() ? highlight_ : Highlighter()), 2);
  }
  if (succeeded && (call.kind != ActionKind::command || !event.parent.empty())) return lines;
  for (const std::string& text : excerpt_of(event.result)) {
    const StyledLine line(replace_all(std::string(head_bytes(text, 2000)), "\n", " "), style::kDim);
    append_indented(
        lines, line.clipped((succeeded ? 2 : 3) * room).wrapped(std::max<std::size_t>(room, 2)), 2);
  }
  return lines;
}

void LiveDisplay::on(const ResultEvent& event) {
  constexpr std::size_t kListedCalls = 10;  // After these, only those with a diff or an error.
  constexpr std::size_t kMaxInnerLines = 300;
  RunningCall call{event.result.call_id, event.parent, event.tool};
  if (const auto found = std::ranges::find(calls_, call.id, &RunningCall::id);
      found != calls_.end()) {
    call = std::move(*found);
    calls_.erase(found);
  }
  last_call_ = call.label;
  last_result_ = event.result.content;
  StyledLines lines = result_lines(event, std::move(call));
  const auto outer = std::ranges::find(calls_, event.parent, &RunningCall::id);
  if (outer == calls_.end()) return keep(std::move(lines));
  outer->latest_inner = lines.front();
  const bool is_notable = ++outer->inner_calls <= kListedCalls || lines.size() > 1;
  if (in_full_ || (is_notable && outer->inner_lines.size() < kMaxInnerLines))
    std::ranges::move(lines, std::back_inserter(outer->inner_lines));
  else
    ++outer->unlisted_calls;
}

void LiveDisplay::on(const PlanEvent& event) {
  for (const PlanItem& item : event.items) {
    StyledLine line = StyledLine("  [ ] ").add(item.text);
    if (item.status == "done") line = StyledLine("  [x] " + item.text, style::kDim);
    if (item.status == "in_progress") line = StyledLine("  [>] " + item.text, style::kBold);
    keep(line.wrapped(text_columns(), 6));
  }
}

void LiveDisplay::on(const NoticeEvent& event) {
  end_streams();
  const bool is_minor =
      event.kind == NoticeEvent::Kind::repair || event.kind == NoticeEvent::Kind::compaction;
  keep_prose(fmt::format("{}: {}", name_of(event.kind), event.message),
             is_minor ? style::kDim : style::kYellow);
}

void LiveDisplay::on(const ProgressEvent& event) {
  activity_ = event.total > 0 && event.done == event.total ? "Working" : describe(event);
  if (event.total > 0) return;
  end_streams();
  keep_prose(event.message, style::kDim);
}

void LiveDisplay::on(const CheckEvent& event) {
  last_call_ = "the check";
  last_result_ = event.output;
  keep({StyledLine(event.passed ? "✓ " : "✗ ", event.passed ? style::kGreen : style::kRed)
            .add(describe(event))});
  if (event.passed) return;
  StyledLines lines;
  for (const std::string& text : excerpt_of({"", event.output, Outcome::failed}))
    append_indented(lines, {StyledLine(text, style::kDim).clipped(text_columns() - 2)}, 2);
  keep(std::move(lines));
}

void LiveDisplay::on(const DoneEvent& event) {
  end_streams();
  calls_.clear();
  const TaskState& task = event.task;
  if (task.error) keep_prose(task.error->what(), style::kRed);
  if (task.status == TaskStatus::interrupted) keep_prose("Interrupted.", style::kYellow);
}

void LiveDisplay::keep(StyledLines lines) {
  std::ranges::move(lines, std::back_inserter(unwritten_));
}

void LiveDisplay::keep_prose(std::string_view text, std::string_view look) {
  constexpr std::size_t kWidestLabel = 26;
  for (const std::string_view line : split_lines(text)) {
    const std::size_t gap =
        line.substr(0, kWidestLabel).rfind("  ");  // A second column wraps under itself.
    keep(styled_lines(line, look)
             .front()
             .wrapped(text_columns(), gap == std::string_view::npos ? 0 : gap + 2));
  }
}

void LiveDisplay::end_reasoning() { keep(reasoning_.finish(text_columns())); }

void LiveDisplay::end_streams() {
  end_reasoning();
  keep(answer_.finish(text_columns()));
}

StyledLine LiveDisplay::spinner_line(std::string_view label, Deadline since,
                                     std::size_t indent) const {
  constexpr std::array kFrames = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
  const Clock::duration time = Clock::now() - since;
  const bool hints = time >= 3s && draft_.empty() && text_columns() > 60;
  const StyledLine note(fmt::format("  {} s{}", time / 1s, hints ? " · Esc interrupts" : ""),
                        style::kDim);
  const std::size_t room = text_columns() - std::min(text_columns(), indent + note.width());
  return StyledLine(kFrames.at(static_cast<std::size_t>(time / 80ms) % kFrames.size()),
                    style::kCyan)
      .add(" ")
      .add(label)
      .clipped(room)
      .add(note);
}

void LiveDisplay::add_call_rows(const std::string& parent, StyledLines& rows) const {
  constexpr std::size_t kOutputRows = 5;
  const std::size_t indent = 2 * depth_of(parent);
  for (const RunningCall& call : calls_) {
    if (parent.empty() ? depth_of(call.parent) > 0 : call.parent != parent) continue;
    append_indented(rows, {spinner_line(call.label, call.started, indent)}, indent);
    if (call.inner_calls > 0) append_indented(rows, {call.latest_inner}, indent + 2);
    if (!call.id.empty() && call.id != call.parent) add_call_rows(call.id, rows);
    // A progress bar redraws its line, and only the latest matters.
    const std::string output = replace_all(replace_all(call.output, "\r\n", "\n"), "\r", "\n");
    append_indented(rows, last_of(styled_lines(output, style::kDim), kOutputRows), indent + 2);
  }
}

StyledLines LiveDisplay::live_rows() const {
  constexpr std::size_t kDraftRows = 3;
  StyledLines rows = reasoning_.pending(text_columns());
  std::ranges::move(answer_.pending(text_columns()), std::back_inserter(rows));
  std::ranges::move(status_.rows(), std::back_inserter(rows));
  if (calls_.empty()) rows.push_back(spinner_line(activity_, active_since_));
  add_call_rows("", rows);
  StyledLines typed;
  for (const StyledLine& line : styled_lines(tail_bytes(draft_, 1000))) {
    std::ranges::move(StyledLine("› ", style::kDim).add(line).wrapped(text_columns(), 2),
                      std::back_inserter(typed));
  }
  std::ranges::move(last_of(std::move(typed), kDraftRows), std::back_inserter(rows));
  return rows;
}

void LiveDisplay::draw() {
  screen_.draw(std::exchange(unwritten_, {}), is_busy_ ? live_rows() : StyledLines());
}

void LiveDisplay::tick(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (!sleeper_.wait_for(lock, closing, 80ms, [&] { return closing.stop_requested(); })) {
    if (is_busy_) draw();
  }
}

}  // namespace tenon::cli
