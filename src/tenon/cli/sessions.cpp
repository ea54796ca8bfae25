// The subcommands that read stored sessions.

#include <fmt/format.h>

#include "tenon/app/recordings.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/core/diff.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

Json task_json(const RecordedTask& task) {
  Json json = to_json(DoneEvent{task.state});
  json.erase("type");
  json["started"] = task.started;
  json["model"] = task.model;
  for (std::size_t i = 0; i < task.steps.size(); ++i)
    json["steps"][i]["content"] = task.steps[i].result.content;
  for (const auto& [result, steps_before] : task.checks)
    json["checks"].push_back({{"attempt", result.attempt},
                              {"passed", result.passed},
                              {"output", result.output},
                              {"steps_before", steps_before}});
  return json;
}

std::string checks_after(const RecordedTask& task, std::size_t steps, bool whole) {
  std::string text;
  for (const auto& [result, steps_before] : task.checks) {
    if (steps_before != steps) continue;
    text +=
        fmt::format("{}\n  {}\n", describe(result),
                    whole ? result.output : one_line(tail_bytes(trim(result.output), 160), 200));
  }
  return text;
}

std::string task_text(const RecordedTask& task, bool whole) {
  const TaskState& state = task.state;
  std::string text = fmt::format("\n> {}\n", state.goal);
  std::size_t shown = 0;
  for (const RecordedStep& step : task.steps) {
    text += checks_after(task, shown++, whole);
    text += fmt::format("* {} {}\n  {}: {}\n", one_line(step.call.name, 80),
                        whole ? step.call.arguments : one_line(step.call.arguments, 160),
                        name_of(step.result.outcome),
                        whole ? step.result.content : one_line(step.result.content, 160));
  }
  text += checks_after(task, shown, whole);
  if (!state.answer.empty()) text += state.answer + "\n";
  if (state.error) text += fmt::format("Error: {}\n", state.error->what());
  return fmt::format("{}{}, {}, {}\n", text, task_summary(state), task.model, task.started);
}

std::string replay_report(const ReplayOutcome& outcome) {
  if (!outcome.difference)
    return fmt::format("Replayed {}, with no difference.\n", count_of(outcome.same, "call"));
  const auto& [recorded, now] = *outcome.difference;
  return fmt::format("Call {} differs: {} {}\n--- recorded: {}\n+++ now: {}\n{}", outcome.same + 1,
                     recorded.call.name, one_line(recorded.call.arguments, 200),
                     name_of(recorded.result.outcome), name_of(now.outcome),
                     diff_hunks(recorded.result.content + "\n", now.content + "\n", 200));
}

}  // namespace

int list_sessions(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::location);
  Json listing = Json::array();
  for (const SessionSummary& session :
       session_summaries(config, invocation.quiet_frontend().emit)) {
    listing.push_back({{"id", session.id},
                       {"started", session.started},
                       {"goal", session.goal},
                       {"tasks", session.tasks},
                       {"model", session.model},
                       {"status", session.status}});
    if (!config.settings.json) invocation.console.out(session_line(session));
  }
  if (config.settings.json) invocation.console.out_json(listing);
  if (!config.settings.json && listing.empty())
    invocation.console.note("This workspace has no session yet.");
  return kExitDone;
}

int show(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::location);
  const Recording recording =
      open_recording(config, invocation.operand(0), invocation.quiet_frontend().emit);
  if (config.settings.json) {
    Json json = {
        {"id", recording.id}, {"workspace", recording.workspace}, {"tasks", Json::array()}};
    for (const RecordedTask& task : recording.tasks) json["tasks"].push_back(task_json(task));
    invocation.console.out_json(json);
    return kExitDone;
  }
  invocation.console.out(fmt::format("Session {} in {}\n", recording.id, recording.workspace));
  for (const RecordedTask& task : recording.tasks)
    invocation.console.out(task_text(task, config.settings.trace));
  return kExitDone;
}

int replay(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::everything);
  const Frontend frontend = invocation.frontend();
  const Recording recording = open_recording(config, invocation.operand(0), frontend.emit);
  const ReplayOutcome outcome = replay_recording(recording, config, frontend, invocation.stop());
  config.settings.json ? invocation.console.note(replay_report(outcome))
                       : invocation.console.out(replay_report(outcome));
  return outcome.difference ? kExitFailed : kExitDone;
}

}  // namespace tenon::cli
