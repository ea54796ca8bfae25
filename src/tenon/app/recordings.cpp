#include "tenon/app/recordings.hpp"

#include "tenon/core/text.hpp"
#include "tenon/store/session_folder.hpp"

namespace tenon {
namespace {

/// Lets a recording be replayed in a copy of its workspace.
std::string moved(const std::string& text, const std::string& from, const std::string& to) {
  return from.size() < 2 ? text : replace_all(text, from, to);
}

/// A sub-agent's own calls are steps of the recording, so only its answer is left to give.
std::string recorded_answer(const ToolResult& result) {
  if (result.outcome == Outcome::executed) return result.content;
  throw ToolError(result.content.substr(result.content.find(' ') + 1));
}

}  // namespace

void for_each_recording(const Settings& settings, const EventSink& emit,
                        const std::function<void(const Recording&)>& visit, std::size_t most) {
  for (const fs::path& path : SessionFolder(settings.folders.sessions(settings.workspace)).all()) {
    if (most-- == 0) return;
    try {
      visit(Recording::read(path));
    } catch (const Error& error) {
      emit(warning(path.stem().string() + ": " + error.what()));
    }
  }
}

Recording open_recording(const Settings& settings, const std::string& id_or_file,
                         const EventSink& emit) {
  const SessionFolder sessions(settings.folders.sessions(settings.workspace));
  const bool is_file = contains(id_or_file, "/") || fs::is_regular_file(id_or_file);
  Recording recording = Recording::read(is_file ? fs::path(id_or_file) : sessions.find(id_or_file));
  if (is_file && recording.tasks.empty()) {
    throw Error(ErrorKind::config,
                id_or_file + " holds no record of a task. Name a session's file.");
  }
  if (recording.damaged > 0) emit(warning(recording.damage_warning()));
  return recording;
}

ReplayOutcome replay_recording(const Recording& recording, const Settings& settings,
                               const Frontend& frontend, const std::stop_token& stop) {
  ToolRuntime workbench(settings, frontend);
  workbench.recover();
  workbench.load_tools(settings, stop);
  const Dispatcher dispatcher = workbench.dispatcher();
  const UndoManager::Task undoable(workbench.history(), {"", "", "replay " + recording.id}, stop);
  const Folders& folders = settings.folders;
  const auto here = [&](const std::string& text) {
    return moved(moved(text, folders.of_workspace(recording.workspace),
                       folders.of_workspace(settings.workspace)),
                 recording.workspace, settings.workspace);
  };
  ReplayOutcome outcome;
  for (const RecordedTask& task : recording.tasks) {
    for (RecordedStep step : task.steps) {
      const Outcome then = step.result.outcome;
      if (!step.was_tried || (then != Outcome::executed && then != Outcome::failed)) continue;
      step.call.arguments = here(step.call.arguments);
      step.result.content = here(step.result.content);
      const ToolResult now = dispatcher.dispatch(
          step.call,
          {.stop = stop,
           .max_result_bytes = task.window > 0 ? result_limit(task.window) : kMaxResultBytes,
           .emit = frontend.emit,
           .delegate = [&](auto&) { return recorded_answer(step.result); }});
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

}  // namespace tenon
