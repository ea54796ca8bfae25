#include "tenon/app/session.hpp"

#include <fmt/format.h>

#include "tenon/app/prompt.hpp"
#include "tenon/app/secret_variables.hpp"
#include "tenon/store/session_folder.hpp"

namespace tenon {
namespace {

std::string model_label(const ModelChoice& choice) {
  const Endpoint& endpoint = choice.endpoint;
  if (!endpoint.model.empty()) return endpoint.model;
  return endpoint.base_url.empty() ? parse_model_source("").label : endpoint.base_url;
}

}  // namespace

Session::Session(const Settings& settings, const Frontend& frontend,
                 const std::optional<std::string>& resume, const std::stop_token& stop)
    : workbench_(settings, frontend) {
  ModelChoice choice = choose_model(settings, stop);
  const fs::path& root = workbench_.workspace().root();
  const SessionFolder sessions(settings.folders.sessions(root));
  const fs::path path = resume ? sessions.find(*resume) : sessions.make_room();
  file_.emplace(path, root, secrets_in(settings.environment));
  Recording recording = resume ? Recording::read(path) : Recording();

  Sandbox& sandbox = workbench_.sandbox();
  frontend.emit(
      SessionEvent{file_->id(), root, model_label(choice), std::string(name_of(sandbox.tier()))});
  for (const std::string& message : {sandbox.shortfall(), recording.damage_warning()}) {
    if (!message.empty()) frontend.emit(warning(message));
  }
  workbench_.start(frontend.emit);

  choice.endpoint.session = file_->id();
  model_.emplace(settings, choice, frontend, stop);
  std::int64_t window = model_->window();
  if (!settings.context_window && recording.lowered_windows.contains(model_label(choice))) {
    window = std::min(window, recording.lowered_windows.at(model_label(choice)));
  }
  file_->set_model(model_label(choice), window);
  dispatcher_.emplace(workbench_.dispatcher(&*file_));
  agent_.emplace(model_->provider(), *dispatcher_,
                 AgentOptions{system_prompt(),
                              model_->is_small() ? files_preamble(workbench_.overview())
                                                 : workspace_preamble(root),
                              settings.max_steps, settings.max_output_tokens, window, &*file_,
                              std::move(recording.entries)},
                 frontend.emit);
  close_open_calls(recording, frontend.emit);
  if (!recording.tasks.empty() && recording.tasks.back().state.status != TaskStatus::done) {
    unfinished_goal_ = recording.tasks.back().state.goal;
  }
}

void Session::close_open_calls(const Recording& recording, const EventSink& emit) {
  for (const RecordedStep& step : recording.left_open) {
    agent_->add({{Role::user, {step.result}}, Entry::Kind::result});
    emit(CallEvent{step.call});
    emit(ResultEvent{step.call.name, step.result, {}});
  }
}

TaskState Session::run(const std::string& prompt, const std::stop_token& stop) {
  History& history = workbench_.history();
  for (std::string& note : history.take_notes(file_->id()))
    agent_->add({{Role::user, {Text{std::move(note)}}}});
  const History::Task task(history, file_->id(), prompt);
  return agent_->run(prompt, stop);
}

}  // namespace tenon
