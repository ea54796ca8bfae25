#include "tenon/app/session.hpp"

#include <fmt/format.h>

#include "tenon/app/mentions.hpp"
#include "tenon/app/prompt.hpp"
#include "tenon/app/secret_variables.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/tools/builtin.hpp"

namespace tenon {
namespace {

std::string label_of(const ModelChoice& choice) {
  const Endpoint& endpoint = choice.endpoint;
  if (!endpoint.model.empty()) return endpoint.model;
  return endpoint.base_url.empty() ? parse_model_source("").label : endpoint.base_url;
}

}  // namespace

Session::Session(Settings settings, Frontend frontend, const std::optional<std::string>& resume,
                 const std::stop_token& stop, Additions additions)
    : settings_(std::move(settings)),
      frontend_(std::move(frontend)),
      additions_(std::move(additions)),
      workbench_(settings_, frontend_, additions_.tools) {
  const std::optional<ModelChoice> choice =
      additions_.provider ? std::nullopt : std::optional(choose_model(settings_, stop));
  model_label_ = choice ? label_of(*choice) : "the program's own";
  Recording recording = open_file(resume);

  frontend_.emit(SessionEvent{id(), workbench_.workspace().root(), model_label_,
                              std::string(name_of(workbench_.sandbox().tier()))});
  workbench_.warn_of_weak_sandbox();
  if (recording.damaged > 0) frontend_.emit(warning(recording.damage_warning()));
  workbench_.recover();
  workbench_.load_tools(settings_, stop);
  if (choice) model_ = connect(settings_, *choice, stop);
  start_agent(std::move(recording));
}

Recording Session::open_file(const std::optional<std::string>& resume) {
  const fs::path& root = workbench_.workspace().root();
  const SessionFolder sessions(settings_.folders.sessions(root));
  const fs::path path = resume ? sessions.find(*resume) : sessions.make_room();
  if (file_ && path.stem() == id()) throw Error(ErrorKind::config, "That session is this one.");
  auto file = std::make_unique<SessionFile>(path, root, secrets_in(settings_.environment));
  Recording recording = resume ? Recording::read(path) : Recording();
  file_ = std::move(file);
  const bool is_unfinished =
      !recording.tasks.empty() && recording.tasks.back().state.status != TaskStatus::done;
  unfinished_goal_ = is_unfinished ? recording.tasks.back().state.goal : "";
  return recording;
}

std::unique_ptr<ConnectedModel> Session::connect(const Settings& settings, ModelChoice choice,
                                                 const std::stop_token& stop) const {
  choice.endpoint.session = id();
  return std::make_unique<ConnectedModel>(settings, std::move(choice), frontend_, stop);
}

Recording Session::so_far() const {
  const std::span<const Entry> entries = agent_->transcript().entries();
  return {.id = id(), .entries = {entries.begin(), entries.end()}};
}

void Session::open(const std::optional<std::string>& resume) {
  Recording recording = open_file(resume);
  if (recording.damaged > 0) frontend_.emit(warning(recording.damage_warning()));
  workbench_.forget_session();
  start_agent(std::move(recording));
}

void Session::change_model(const std::string& wanted, const std::stop_token& stop) {
  const Settings changed = with_model(settings_, wanted);
  const ModelChoice choice = choose_model(changed, stop);
  model_ = connect(changed, choice, stop);
  model_label_ = label_of(choice);
  settings_ = changed;
  start_agent(so_far());
}

void Session::reload(const Settings& fresh, const std::stop_token& stop) {
  workbench_.load_tools(fresh, stop);
  Recording recording = so_far();
  recording.lowered_windows[model_label_] = agent_->window();
  start_agent(std::move(recording));
}

void Session::attach_mentioned(const std::string& prompt, const std::stop_token& stop) {
  const fs::path& root = workbench_.workspace().root();
  for (const std::string& path : mentioned_paths(prompt, root)) {
    std::error_code missing;
    const ToolResult result = workbench_.dispatcher().dispatch(
        call_to_show(path, fs::is_directory(root / path, missing)),
        {.stop = stop, .max_result_bytes = result_limit(agent_->window()), .emit = frontend_.emit});
    throw_if_stopped(stop);
    if (result.outcome != Outcome::executed) continue;
    agent_->add({{Role::user,
                  {Text{fmt::format("<attached path={}>\n{}\n</attached>", to_text(path),
                                    result.content)}}}});
  }
}

void Session::start_agent(Recording recording) {
  const bool is_small = model_ && model_->is_small();
  std::int64_t window =
      model_ ? model_->window() : settings_.context_window.value_or(kDefaultWindow);
  if (!settings_.context_window && recording.lowered_windows.contains(model_label_)) {
    window = std::min(window, recording.lowered_windows.at(model_label_));
  }
  workbench_.require_reading(is_small);
  file_->set_model(model_label_, window);
  AgentOptions options{
      .system_prompt = system_prompt({additions_.instructions, workbench_.instructions(settings_)}),
      .preamble = is_small ? files_preamble(workbench_.overview())
                           : workspace_preamble(workbench_.workspace().root()),
      .max_steps = settings_.max_steps,
      .max_output_tokens = settings_.max_output_tokens,
      .window = window,
      .journal = file_.get(),
      .history = std::move(recording.entries),
      .organises = !is_small || !settings_.tools.empty(),
      .interjection = frontend_.interjection};
  dispatcher_.emplace(workbench_.dispatcher(file_.get()));
  agent_.emplace(model_ ? model_->provider() : *additions_.provider, *dispatcher_,
                 std::move(options), frontend_.emit);
  for (const RecordedStep& step : recording.left_open) {
    agent_->add({{Role::user, {step.result}}, Entry::Kind::result});
    frontend_.emit(CallEvent{step.call});
    frontend_.emit(ResultEvent{step.call.name, step.result, {}});
  }
}

TaskState Session::run(const std::string& prompt, const std::stop_token& stop) {
  UndoManager& history = workbench_.history();
  if (!agent_->transcript().entries().empty()) {  // A new session need not open the store.
    for (std::string& note : history.take_notes(file_->id()))
      agent_->add({{Role::user, {Text{std::move(note)}}}});
  }
  const UndoManager::Task task(history, {file_->id(), "", prompt}, stop);
  return agent_->run(prompt, stop);
}

}  // namespace tenon
