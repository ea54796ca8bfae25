#include "tenon/cli/reports.hpp"

#include <fmt/chrono.h>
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

std::string opening_lines(const SessionStatus& status) {
  std::string others;
  for (const auto& [role, path] : status.folders)
    others += fmt::format("{}: {}\n", role, path.string());
  if (!status.instructions.empty())
    others += fmt::format("Instructions: {}\n", join(status.instructions, ", "));
  return fmt::format("tenon {} in {}\n{}{} · mode: {} · sandbox: {} · /help", TENON_VERSION,
                     status.workspace.string(), others,
                     status.model.substr(status.model.rfind('/') + 1), name_of(status.mode),
                     status.sandbox);
}

std::string closing_line(const TaskState& task, Session& session) {
  const Usage& usage = task.usage;
  const SessionStatus status = session.status();
  const TaskChanges changes = session.changes().latest_changes();
  return fmt::format(
      "{} · {} tokens in, {}% cached · {} out · context {}% · {} changed{}",
      count_of(static_cast<std::size_t>(task.steps_used), "step"), short_count(usage.input_tokens),
      percent(usage.cached_tokens, usage.input_tokens), short_count(usage.output_tokens),
      percent(status.tokens_used, status.window), count_of(changes.files, "file"),
      changes.uncopied_folders.empty() ? ""
                                       : ", and also " + first_few(changes.uncopied_folders, 5));
}

std::string session_line(const SessionSummary& session) {
  return fmt::format("{}  {:<11}  {:<8}  {}\n", session.id, session.status,
                     count_of(session.tasks, "task"), one_line(session.goal, 80));
}

std::string time_of_day(std::int64_t time) {
  std::tm local{};
  return time == 0 || ::localtime_r(&time, &local) == nullptr
             ? ""
             : fmt::format("{:%Y-%m-%d %H:%M}", local);
}

}  // namespace tenon::cli
