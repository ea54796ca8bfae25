#include "tenon/app/session.hpp"

#include <fmt/format.h>

#include "tenon/app/connected_model.hpp"
#include "tenon/app/mentions.hpp"
#include "tenon/app/prompt.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/agent.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/providers/guided/offer.hpp"
#include "tenon/providers/repair/repairing.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/session_file.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/tools/builtin.hpp"

namespace tenon {
namespace {

/// Holds events back until the `session` event has passed, so that it is always the first.
Frontend with_session_event_first(Frontend frontend) {
  frontend.emit = [emit = std::move(frontend.emit),
                   held = std::make_shared<std::optional<std::vector<Event>>>(std::in_place)](
                      const Event& event) {
    if (*held && !std::holds_alternative<SessionEvent>(event)) return (*held)->push_back(event);
    emit(event);
    for (const Event& early : std::exchange(*held, {}).value_or(std::vector<Event>())) emit(early);
  };
  return frontend;
}

bool has_called_natively(const Recording& history, const std::string& model) {
  return std::ranges::any_of(history.entries, [&](const Entry& entry) {
    return (model.empty() || entry.message.model == model) && has_native_call(entry.message);
  });
}

AgentRole agent_role(const Registry& registry, const ModelProfile& profile, bool organises) {
  AgentRole role{registry.specs()};
  std::erase_if(role.tools, [&](const ToolSpec& tool) { return tool.organises && !organises; });
  if (profile.guided_calls && !profile.one_call_only)
    role.stop_checks.emplace_back(check_guided_answer);
  return role;
}

OtherFolders other_folders(const Areas& areas) {
  OtherFolders folders;
  const auto& repository = areas.repository();
  if (repository && repository->top != areas.workspace().root())
    folders.emplace_back("Repository", repository->top);
  for (const Area& area : areas.folders()) {
    if (&area == &areas.workspace()) continue;
    if (area.access == Access::write)
      folders.emplace_back("Writable", area.root());
    else if (!repository || area.root() != repository->top)
      folders.emplace_back("Readable", area.root());
  }
  return folders;
}

/// For paths that the user has typed.
auto open_everywhere(Areas& areas) {
  areas.open_everywhere(true);
  return ScopeExit([&areas] { areas.open_everywhere(false); });
}

}  // namespace

struct Session::Parts {
  Parts(Configuration given, const Frontend& unmasked, SessionOptions wanted,
        const std::stop_token& stop)
      : config(std::move(given)), options(std::move(wanted)) {
    const auto choice = options.provider ? std::nullopt : std::optional(choose_model(config, stop));
    model_label = choice ? choice->label() : "the program's own";
    const Frontend ordered = with_session_event_first(unmasked);
    Recording recording = open_file(options.resume, ordered.emit);
    workspace.emplace(config, ordered);
    announce();
    tools.emplace(*workspace, config, stop, options.tools);
    tools->warn_of_weak_sandbox();
    model = choice ? connect(config, *choice, recording, stop)
                   : std::make_unique<ConnectedModel>(config, options.provider);
    start_agent(std::move(recording));
  }

  const Frontend& frontend() const { return workspace->frontend; }

  void announce() {
    frontend().emit(SessionEvent{file->id(), config.settings.workspace, model_label,
                                 std::string(name_of(workspace->sandbox.tier()))});
  }

  /// Returns what the file already holds.
  Recording open_file(const std::optional<std::string>& resume, const EventSink& warn) {
    const fs::path& root = config.settings.workspace;
    const SessionFolder sessions(workspace_folder(config) / "sessions");
    const fs::path path = resume ? sessions.find(*resume) : sessions.make_room();
    if (file && path.stem() == file->id()) throw config_error("That session is already open here.");
    auto opened = std::make_unique<SessionFile>(path, root, config.redactor);
    Recording recording = resume ? read_recording(path, warn) : Recording();
    file = std::move(opened);
    const bool is_unfinished =
        !recording.tasks.empty() && recording.tasks.back().state.status != TaskStatus::done;
    unfinished_goal = is_unfinished ? recording.tasks.back().state.goal : "";
    return recording;
  }

  std::unique_ptr<ConnectedModel> connect(const Configuration& chosen, ModelChoice choice,
                                          const Recording& history,
                                          const std::stop_token& stop) const {
    choice.endpoint.session = file->id();
    const auto adjust = [&](ModelProfile& profile) {
      // The provider sees only what compaction has left, so it could miss these calls.
      if (has_called_natively(history, choice.endpoint.model)) profile.bare_json_calls = false;
      if (options.adjust_profile) options.adjust_profile(profile);
    };
    return std::make_unique<ConnectedModel>(chosen, choice, frontend(), stop, adjust);
  }

  Recording so_far() const {
    const std::span<const Entry> entries = agent->transcript().entries();
    return {.id = file->id(), .entries = {entries.begin(), entries.end()}};
  }

  AgentOptions agent_options(Recording& recording) const {
    const Settings& settings = config.settings;
    const ModelProfile& profile = model->profile();
    AgentOptions made{
        .system_prompt = system_prompt({options.instructions, tools->instructions(config)}),
        .preamble = profile.file_overview
                        ? files_preamble(tools->overview())
                        : workspace_preamble(settings.workspace, other_folders(workspace->areas)),
        .max_steps = settings.max_steps,
        .role = agent_role(tools->registry(), profile, profile.organising_tools),
        .max_output_tokens = settings.model.max_output_tokens,
        .window = model->window(),
        .journal = file.get(),
        .history = std::move(recording.entries),
        .interjection = frontend().interjection};
    std::ranges::copy(options.stop_checks, std::back_inserter(made.role.stop_checks));
    if (profile.organising_tools)
      made.sub_agent_role = agent_role(tools->registry(), profile, false);
    if (!settings.model.context_window && recording.lowered_windows.contains(model_label))
      made.window = std::min(made.window, recording.lowered_windows.at(model_label));
    return made;
  }

  void finish_task() {
    untold_news += options.has_one_task ? tools->end_jobs() : tools->take_news();
    workspace->undo.finish_task();
  }

  /// Between tasks only.
  void tell_news(const std::string& latest) {
    if (std::string news = std::exchange(untold_news, {}) + latest; !news.empty())
      agent->add({{Role::user, {Text{config.redactor->mask(std::move(news))}}}});
  }

  void start_agent(Recording recording) {
    AgentOptions made = agent_options(recording);
    tools->set_profile(model->profile());
    file->set_model(model_label, made.window);
    dispatcher.emplace(tools->dispatcher(file.get(), options.interceptors));
    agent.emplace(model->provider(), *dispatcher, std::move(made), [this](const Event& event) {
      // `done` is the last event, so undo's warnings must come before it.
      if (std::holds_alternative<DoneEvent>(event)) finish_task();
      frontend().emit(event);
    });
    moved_from = recording.workspace == config.settings.workspace ? "" : recording.workspace;
    for (const RecordedStep& step : recording.left_open) {
      agent->add({{Role::user, {step.result}}, Entry::Kind::result});
      frontend().emit(CallEvent{step.call});
      frontend().emit(ResultEvent{step.call.name, step.result, {}});
    }
  }

  // The constructor fills them all. Each borrows only from those before it.
  Configuration config;
  SessionOptions options;
  std::string model_label;
  std::string unfinished_goal;
  std::string moved_from;   ///< The workspace's earlier path, until the model has been told.
  std::string untold_news;  ///< What the user has been told about jobs, and the model has not.
  std::unique_ptr<SessionFile> file;
  std::optional<WorkspaceRuntime> workspace;
  std::optional<ToolRuntime> tools;
  std::unique_ptr<ConnectedModel> model;
  std::optional<Dispatcher> dispatcher;
  std::optional<Agent> agent;
};

Session::Session(Configuration config, const Frontend& frontend, SessionOptions options,
                 const std::stop_token& stop)
    : parts_(std::make_unique<Parts>(std::move(config), frontend, std::move(options), stop)) {}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

TaskState Session::run(const std::string& prompt, const std::stop_token& stop) {
  UndoFolders& undo = parts_->workspace->undo;
  const SessionFile& file = *parts_->file;
  Agent& agent = *parts_->agent;
  if (!agent.transcript().entries().empty()) {  // A new session need not open the undo store.
    for (std::string& note : undo.take_notes(file.id()))
      agent.add({{Role::user, {Text{std::move(note)}}}});
  }
  if (!std::exchange(parts_->moved_from, "").empty())
    agent.add({{Role::user,
                {Text{workspace_preamble(parts_->config.settings.workspace, status().folders)}}}});
  parts_->tell_news(parts_->tools->take_news());
  const auto undoable = undo.begin_task({file.id(), file.next_task_id(), prompt}, stop);
  TaskState task = agent.run(prompt, stop);
  if (parts_->options.has_one_task) parts_->tell_news("");
  if (task.error) task.error->reword(parts_->config.redactor->mask_message(task.error->what()));
  return task;
}

void Session::attach_mentioned(const std::string& prompt, const std::stop_token& stop) {
  const fs::path& root = parts_->config.settings.workspace;
  Agent& agent = *parts_->agent;
  const std::vector<std::string> paths =
      mentioned_paths(prompt, root, value_of(parts_->config.environment, "HOME"));
  if (paths.empty()) return;
  const auto opened = open_everywhere(parts_->workspace->areas);
  for (const std::string& path : paths) {
    std::error_code missing;
    const ToolResult result =
        parts_->tools->dispatcher(nullptr, parts_->options.interceptors)
            .dispatch(call_to_show(path, fs::is_directory(root / path, missing)),
                      {stop, parts_->frontend().emit, result_limit(agent.window())});
    throw_if_stopped(stop);
    if (result.outcome != Outcome::executed) continue;
    const std::string text =
        fmt::format("<attached path={}>\n{}\n</attached>", to_text(path), result.content);
    agent.add({{Role::user, {Text{text}}}});
  }
}

bool Session::compact(const std::stop_token& stop) { return parts_->agent->compact(stop); }

void Session::open(const std::optional<std::string>& resume) {
  Recording recording = parts_->open_file(resume, parts_->frontend().emit);
  parts_->announce();
  parts_->tools->start_new_session();
  parts_->start_agent(std::move(recording));
}

void Session::change_model(const std::string& wanted, const std::stop_token& stop) {
  const Configuration changed = with_model(parts_->config, wanted);
  const ModelChoice choice = choose_model(changed, stop);
  parts_->model = parts_->connect(changed, choice, parts_->so_far(), stop);
  parts_->model_label = choice.label();
  parts_->config = changed;
  parts_->start_agent(parts_->so_far());
}

void Session::reload(const Configuration& fresh, const std::stop_token& stop) {
  parts_->tools->reload(fresh, stop);
  Recording recording = parts_->so_far();
  recording.lowered_windows[parts_->model_label] = parts_->agent->window();
  parts_->start_agent(std::move(recording));
}

void Session::set_mode(Mode mode) {
  parts_->tools->set_mode(mode);
  parts_->untold_news += parts_->tools->take_news();
}

std::vector<JobStatus> Session::jobs() const { return parts_->workspace->sandbox.jobs().list(); }

void Session::stop_job(int number) {
  parts_->workspace->sandbox.jobs().stop(number, "by the user");
  parts_->untold_news += parts_->tools->take_news();
}

void Session::end_jobs() { parts_->tell_news(parts_->tools->end_jobs()); }

UndoHistory& Session::changes() { return parts_->workspace->undoer; }

SessionStatus Session::status() const {
  return {parts_->file->id(),
          parts_->config.settings.workspace,
          parts_->model_label,
          parts_->tools->mode(),
          std::string(name_of(parts_->workspace->sandbox.tier())),
          parts_->agent->tokens_used(),
          parts_->agent->window(),
          other_folders(parts_->workspace->areas)};
}

const Configuration& Session::configuration() const { return parts_->config; }
const std::vector<ToolSpec>& Session::tools() const { return parts_->tools->registry().specs(); }
const std::string& Session::unfinished_goal() const { return parts_->unfinished_goal; }
void Session::emit(const Event& event) const { parts_->frontend().emit(event); }

std::vector<std::string> Session::paths_from(const std::string& typed) const {
  const auto opened = open_everywhere(parts_->workspace->areas);
  return parts_->tools->paths_from(typed);
}

}  // namespace tenon
