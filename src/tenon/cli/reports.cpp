#include "tenon/cli/reports.hpp"

#include <fmt/format.h>

#include "tenon/cli/printable.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string short_count(std::int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{:.1f}k", static_cast<double>(count) / 1000);
}

std::int64_t percent(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? part * 100 / whole : 0;
}

std::string describe_restored(std::string_view verb, const UndoReport& report) {
  std::string text = fmt::format("{}: {}\n", verb, one_line(report.goal, 200));
  for (const std::string& line : report.restored) text += fmt::format("  {}\n", printable(line));
  for (const std::string& line : report.skipped)
    text += fmt::format("  left alone {}\n", printable(line));
  return report.failed ? text + "It is not finished. Free some disk space, and run it again.\n"
                       : text;
}

}  // namespace

std::string opening_lines(const SessionStatus& status) {
  return fmt::format("tenon {} in {}\n{} · mode: {} · sandbox: {} · /help", TENON_VERSION,
                     status.workspace.string(), status.model.substr(status.model.rfind('/') + 1),
                     name_of(status.mode), status.sandbox);
}

std::string closing_line(const TaskState& task, Session& session) {
  const Usage& usage = task.usage;
  const SessionStatus status = session.status();
  return fmt::format("{} · {} tokens in, {}% cached · {} out · context {}% · {} changed",
                     count_of(static_cast<std::size_t>(task.steps_used), "step"),
                     short_count(usage.input_tokens),
                     percent(usage.cached_tokens, usage.input_tokens),
                     short_count(usage.output_tokens), percent(status.tokens_used, status.window),
                     count_of(session.changes().files_changed(), "file"));
}

std::string session_line(const Recording& recording) {
  const std::vector<RecordedTask>& tasks = recording.tasks;
  return fmt::format("{}  {:<11}  {:<8}  {}\n", recording.id,
                     name_of(tasks.empty() ? TaskStatus::interrupted : tasks.back().state.status),
                     count_of(tasks.size(), "task"),
                     tasks.empty() ? "" : one_line(tasks.front().state.goal, 80));
}

std::string diff_caption(const std::optional<std::string>& goal) {
  return goal ? "These are the changes of: " + one_line(*goal, 200)
              : "No task has changes in this workspace.";
}

std::string describe_undo(const std::optional<UndoReport>& report) {
  return report ? describe_restored("Undid", *report)
                : "There is nothing to undo in this workspace.\n";
}

std::string describe_redo(const std::optional<UndoReport>& report) {
  return report ? describe_restored("Redid", *report)
                : "There is nothing to redo in this workspace.\n";
}

}  // namespace tenon::cli
