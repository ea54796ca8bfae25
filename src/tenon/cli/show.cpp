#include <fmt/format.h>

#include "tenon/app/recordings.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"

namespace tenon::cli {
namespace {

Json task_json(const RecordedTask& task) {
  Json json = to_json(DoneEvent{task.state});
  json.erase("type");
  json["started"] = task.started;
  json["model"] = task.model;
  for (std::size_t i = 0; i < task.steps.size(); ++i)
    json["steps"][i]["content"] = task.steps[i].result.content;
  return json;
}

std::string task_text(const RecordedTask& task, bool whole) {
  const TaskState& state = task.state;
  std::string text = fmt::format("\n> {}\n", state.goal);
  for (const RecordedStep& step : task.steps) {
    text += fmt::format("* {} {}\n  {}: {}\n", one_line(step.call.name, 80),
                        whole ? step.call.arguments : one_line(step.call.arguments, 160),
                        name_of(step.result.outcome),
                        whole ? step.result.content : one_line(step.result.content, 160));
  }
  if (!state.answer.empty()) text += state.answer + "\n";
  if (state.error) text += fmt::format("Error: {}\n", state.error->what());
  return fmt::format("{}{}, {}, {}\n", text, task_summary(state), task.model, task.started);
}

}  // namespace

int show(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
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

}  // namespace tenon::cli
