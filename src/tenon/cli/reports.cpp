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

}  // namespace

std::string opening_lines(Session& session) {
  ToolRuntime& workbench = session.workbench();
  const std::string& model = session.model_label();
  return fmt::format("tenon {} in {}\n{} · mode: {} · sandbox: {} · /help", TENON_VERSION,
                     workbench.workspace().root().string(), model.substr(model.rfind('/') + 1),
                     name_of(workbench.mode()), name_of(workbench.sandbox().tier()));
}

std::string closing_line(const TaskState& task, Session& session) {
  const Usage& usage = task.usage;
  return fmt::format(
      "{} · {} tokens in, {}% cached · {} out · context {}% · {} changed",
      count_of(static_cast<std::size_t>(task.steps_used), "step"), short_count(usage.input_tokens),
      percent(usage.cached_tokens, usage.input_tokens), short_count(usage.output_tokens),
      percent(session.agent().tokens_used(), session.agent().window()),
      count_of(session.workbench().history().files_changed(), "file"));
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

std::string travel_report(bool back, const std::optional<UndoManager::Report>& report) {
  if (!report)
    return fmt::format("There is nothing to {} in this workspace.\n", back ? "undo" : "redo");
  std::string text = fmt::format("{}: {}\n", back ? "Undid" : "Redid", one_line(report->goal, 200));
  for (const std::string& line : report->paths.restored)
    text += fmt::format("  {}\n", printable(line));
  for (const std::string& line : report->paths.left)
    text += fmt::format("  left alone {}\n", printable(line));
  return report->paths.failed
             ? text + "It is not finished. Make room on the disk, and run it again.\n"
             : text;
}

}  // namespace tenon::cli
