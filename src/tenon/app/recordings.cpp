#include "tenon/app/recordings.hpp"

#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/store/session_summary.hpp"

namespace tenon {
namespace {

/// Lets a recording be replayed in a copy of its workspace.
std::string moved(const std::string& text, const std::string& from, const std::string& to) {
  return from.size() < 2 ? text : replace_all(text, from, to);
}

}  // namespace

std::vector<SessionSummary> session_summaries(const Configuration& config, const EventSink& emit,
                                              std::size_t most) {
  const fs::path folder = workspace_folder(config) / "sessions";
  SessionSummaries summaries(folder);
  std::vector<SessionSummary> found;
  for (const fs::path& path : SessionFolder(folder).all()) {
    if (found.size() == most) return found;
    try {
      found.push_back(summaries.of(path));
    } catch (const Error& error) {
      emit(warning(path.stem().string() + ": " + error.what()));
    }
  }
  summaries.save();
  return found;
}

Recording open_recording(const Configuration& config, const std::string& id_or_file,
                         const EventSink& emit) {
  const SessionFolder sessions(workspace_folder(config) / "sessions");
  const bool is_file = contains(id_or_file, "/") || fs::is_regular_file(id_or_file);
  const fs::path path = is_file ? fs::path(id_or_file) : sessions.find(id_or_file);
  Recording recording = read_recording(path, emit);
  if (emit && !is_file && is_session_in_use(path))
    emit(warning("A tenon is using this session. What seems interrupted may still be running."));
  if (is_file && recording.tasks.empty()) {
    throw Error(ErrorKind::config,
                id_or_file + " holds no record of a task. Name a session's file.");
  }
  return recording;
}

ReplayOutcome replay_recording(const Recording& recording, const Configuration& config,
                               const Frontend& frontend, const std::stop_token& stop) {
  WorkspaceRuntime workspace(config, frontend);
  ToolRuntime tools(workspace, config, stop);
  // A sub-agent's calls are steps of the recording, so the call that started it keeps its result.
  std::optional<ToolResult> delegated;
  const auto keep_delegated_result = [&](const Call&) -> AfterCall {
    return [&](ToolResult& result) { result = std::exchange(delegated, {}).value_or(result); };
  };
  const Dispatcher dispatcher = tools.dispatcher(nullptr, {keep_delegated_result});
  const auto undoable = workspace.undo.begin_task({"", "", "replay " + recording.id}, stop);
  const Folders& folders = config.folders;
  const auto here = [&](const std::string& text) {
    return moved(moved(text, folders.of_workspace(recording.workspace),
                       folders.of_workspace(config.settings.workspace)),
                 recording.workspace, config.settings.workspace);
  };
  ReplayOutcome outcome;
  for (const RecordedTask& task : recording.tasks) {
    tools.hooks().begin_task();
    for (RecordedStep step : task.steps) {
      const Outcome then = step.result.outcome;
      if (!step.is_replayable || (then != Outcome::executed && then != Outcome::failed)) continue;
      step.call.arguments = here(step.call.arguments);
      std::string& content = step.result.content;  // Only a session adds instructions to it.
      content = here(std::string(step.result.without_instructions()));
      const ToolResult now = dispatcher.dispatch(
          step.call,
          {.stop = stop,
           .emit = workspace.frontend.emit,
           .max_result_bytes = task.window > 0 ? result_limit(task.window) : kMaxResultBytes,
           .parent = step.parent,
           .delegate = [&](const Delegation& request) {
             const auto inner = std::ranges::find(task.steps, request.call_id,
                                                  [](auto& one) { return one.call.id; });
             return delegated
                 .emplace(request.call_id == step.call.id || inner == task.steps.end()
                              ? step.result
                              : inner->result)
                 .content;
           }});
      throw_if_stopped(stop);
      if (now != step.result) {
        outcome.difference = {step, now};
        return outcome;
      }
      ++outcome.same;
    }
  }
  return outcome;
}

std::shared_ptr<UndoHistory> open_undo_history(const Configuration& config,
                                               const Frontend& frontend) {
  const auto workspace = std::make_shared<WorkspaceHistory>(config, frontend);
  return {workspace, &workspace->undoer};
}

}  // namespace tenon
