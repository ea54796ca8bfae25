#include "tenon/store/read_recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/records.hpp"

namespace tenon {
namespace {

constexpr const char* kWasRunning =
    "tenon was killed while this call may have been running, so its outcome is unknown. Check what "
    "took effect before you continue, and do not simply repeat it.";
constexpr const char* kResultIsLost = "The record of this call's result is lost.";
constexpr const char* kNotStarted = "Cancelled: tenon was killed before this call started.";

class RecordingBuilder {
 public:
  explicit RecordingBuilder(Recording& recording) : recording_(recording) {}

  void add(const Json& record) {
    const std::string type = string_member(record, "type");
    if (type == "session") recording_.workspace = string_member(record, "workspace");
    if (type == "task") begin_task(record);
    if (type == "entry") add_entry(read_entry(record));
    if (type == "delegated" || type == "inner") add_nested(record, type == "delegated");
    if (type == "intent") mark_started(string_member(record, "id"));
    if (type == "usage") recording_.spending.push_back(read_spending(record));
    if (type == "fork") add_fork(record);
    if (type == "attempt") add_progress(read_progress(record));
    if (type == "check") add_check(record);
    if (type == "done") {
      read_ending(record, task().state);
      count_usage();
      in_task_ = false;
    }
  }

  void finish() {
    for (const std::size_t index : open_) {
      RecordedStep& step = recording_.tasks.back().steps[index];
      // Where a record is lost, it may be the one which said that the call had started.
      if (recording_.damaged > 0) step.result = {step.call.id, kWasRunning, Outcome::unknown};
      recording_.left_open.push_back(step);
    }
    for (RecordedTask& recorded : recording_.tasks) {
      for (const RecordedStep& step : recorded.steps) {
        recorded.state.steps.push_back({step.call, step.result.outcome});
      }
    }
  }

 private:
  void begin_task(const Json& record) {
    abandon_open_calls();
    recording_.tasks.push_back({{string_member(record, "goal"), TaskStatus::interrupted},
                                string_member(record, "id"),
                                string_member(record, "time"),
                                string_member(record, "model"),
                                integer_member(record, "window")});
    recording_.tasks.back().typed = string_member(record, "typed");
    recording_.tasks.back().was_planning = member(record, "planning") == true;
    spending_of_task_ = recording_.spending.size();
    recording_.spending.push_back({recording_.tasks.back().model, {}});
    in_task_ = true;
  }

  void add_progress(CheckProgress progress) {
    // A resumed attempt began in an earlier task.
    for (RecordedTask& earlier : recording_.tasks) {
      if (!progress.is_undoing || !earlier.progress ||
          earlier.progress->undo_key != progress.undo_key)
        continue;
      for (RecordedStep& step : earlier.steps) step.is_replayable = false;
    }
    task().progress = std::move(progress);
  }

  void add_check(const Json& record) {
    const CheckEvent result{static_cast<int>(integer_member(record, "attempt")),
                            member(record, "passed") == true, string_member(record, "output")};
    task().checks.push_back({result, task().steps.size()});
  }

  void count_usage() { recording_.spending[spending_of_task_].usage = task().state.usage; }

  void add_fork(const Json& record) {
    recording_.ancestors.push_back(string_member(record, "from"));
    for (const Json& key : array_member(record, "abandoned")) {
      if (key.is_string() && !recording_.tasks.empty())
        recording_.tasks.back().abandoned_changes.push_back(key);
    }
  }

  /// Starts a task if its `task` record is lost.
  RecordedTask& task() {
    if (!in_task_) begin_task({});
    return recording_.tasks.back();
  }

  void add_entry(Entry entry) {
    const Message& message = entry.message;
    if (entry.kind == Entry::Kind::prompt) {
      task().state.goal = message.text();
      task().prompt_number = entry.number;
    }
    // The user can compact between tasks, so a summary must not start one.
    if (entry.compaction.lowered_window != 0 && !recording_.tasks.empty())
      recording_.lowered_windows[recording_.tasks.back().model] = entry.compaction.lowered_window;
    if (message.role == Role::assistant) {
      abandon_open_calls();
      if (message.model.empty()) entry.message.model = task().model;
      ++task().state.steps_used;
      task().state.usage += entry.usage;
      count_usage();
    }
    for (const ToolCall* call : message.all<ToolCall>()) {
      open_.push_back(task().steps.size());
      task().steps.push_back({*call, {call->id, kNotStarted, Outcome::cancelled}, !entry.cut_off});
    }
    for (const ToolResult* result : message.all<ToolResult>()) {
      const auto open = find_open(result->call_id);
      if (open == open_.end()) return keep_as_note(entry, *result);
      recording_.tasks.back().steps[*open].result = *result;
      open_.erase(open);
    }
    recording_.entries.push_back(std::move(entry));
  }

  /// A nested step comes before the step of the call that made it.
  void add_nested(const Json& record, bool is_replayable) {
    const Message step = read_entry(record).message;
    const auto calls = step.all<ToolCall>();
    const auto results = step.all<ToolResult>();
    if (calls.empty() || results.empty()) return;
    std::vector<RecordedStep>& steps = task().steps;
    const std::size_t place = open_.empty() ? steps.size() : open_.front();
    steps.insert(
        steps.begin() + static_cast<std::ptrdiff_t>(place),
        {*calls.front(), *results.front(), is_replayable, string_member(record, "parent")});
    for (std::size_t& index : open_) ++index;
  }

  /// No service accepts a result without its call, and this result's call is lost.
  void keep_as_note(const Entry& entry, const ToolResult& result) {
    const std::string text = "(A call whose record is lost had this result:)\n" + result.content;
    recording_.entries.push_back({.message = {Role::user, {Text{text}}}, .number = entry.number});
  }

  void mark_started(const std::string& id) {
    const auto open = find_open(id);
    if (open != open_.end())
      recording_.tasks.back().steps[*open].result = {id, kWasRunning, Outcome::unknown};
  }

  /// The session continued, so their results were written but are lost.
  void abandon_open_calls() {
    for (const std::size_t index : std::exchange(open_, {})) {
      RecordedStep& step = recording_.tasks.back().steps[index];
      step.result = {step.call.id, kResultIsLost, Outcome::unknown};
    }
  }

  std::vector<std::size_t>::iterator find_open(const std::string& id) {
    return std::ranges::find_if(open_, [&](std::size_t index) {
      return recording_.tasks.back().steps[index].call.id == id;
    });
  }

  Recording& recording_;
  std::vector<std::size_t> open_;  ///< Among the last task's steps.
  std::size_t spending_of_task_ = 0;
  bool in_task_ = false;
};

}  // namespace

Recording parse_recording(std::string_view text) {
  Recording recording;
  RecordingBuilder builder(recording);
  recording.damaged = for_each_record(text, [&](const Json& record) { builder.add(record); });
  builder.finish();
  return recording;
}

Recording read_recording(const fs::path& path, const EventSink& emit) {
  std::optional<std::string> text;
  try {
    text = read_small_file(path, kMaxSessionFileBytes);
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::storage, error.what());
  }
  if (!text) throw config_error("There is no session file {}.", path.string());
  Recording recording = parse_recording(*text);
  recording.id = path.stem();
  if (recording.damaged > 0 && emit) {
    emit(warning(fmt::format(
        "The session {} is damaged in {}. Those records are left out; the rest is intact.",
        recording.id, count_of(recording.damaged, "place"))));
  }
  return recording;
}

}  // namespace tenon
