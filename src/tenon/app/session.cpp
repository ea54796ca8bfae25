#include "tenon/app/session.hpp"

#include <fmt/format.h>

#include "tenon/app/briefing.hpp"
#include "tenon/app/connected_model.hpp"
#include "tenon/app/mentions.hpp"
#include "tenon/app/prompt.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/agent.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/guided/offer.hpp"
#include "tenon/providers/repair/repairing.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/session_file.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/store/session_images.hpp"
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
  AgentRole role;
  for (const Tool& tool : registry.tools()) {
    // Where a small model gets the organising tools, the user has chosen its tools.
    const bool is_too_much =
        profile.brief_tools && !tool.brief.is_offered && !profile.organising_tools;
    if (!is_too_much && (organises || !tool.spec.organises))
      role.tools.push_back(profile.brief_tools ? brief_spec(tool) : tool.spec);
  }
  if (profile.guided_calls && !profile.one_call_only)
    role.stop_checks.emplace_back(check_guided_answer);
  return role;
}

bool has_text(const Messages& messages, const std::string& text) {
  return std::ranges::any_of(messages, [&](const Message& message) {
    return std::ranges::any_of(message.all<Text>(),
                               [&](auto* one) { return contains(one->text, text); }) ||
           std::ranges::any_of(message.all<ToolResult>(),
                               [&](auto* one) { return contains(one->content, text); });
  });
}

/// For paths that the user has typed.
auto open_everywhere(Areas& areas, bool is_open = true) {
  areas.open_everywhere(is_open);
  return ScopeExit([&areas] { areas.open_everywhere(false); });
}

std::vector<std::string> paths_to_attach(const std::string& prompt, Attaching what,
                                         const Areas& areas) {
  const std::string home = value_of(areas.workspace().paths.options().environment, "HOME");
  const auto exists = [&](const std::string& path) {
    if (path_exists(areas.workspace().root() / path)) return true;
    try {  // Another spelling costs a listing, so it is tried only for a name that ends like a
           // file's.
      return contains(tail_bytes(path, 6), ".") && areas.locate(path).status().has_value();
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  std::vector<std::string> paths = mentioned_paths(prompt, home, exists);
  if (what == Attaching::images) std::erase_if(paths, std::not_fn(has_image_extension));
  for (std::string& path : dropped_images(prompt, home, exists)) {
    if (paths.size() < kMaxMentions && std::ranges::count(paths, path) == 0)
      paths.push_back(std::move(path));
  }
  return paths;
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
    briefing.emplace(*workspace, *tools, static_cast<bool>(unmasked.ask));
    start_session(std::move(recording));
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
    load_latest_images(path, recording.entries);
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

  AgentOptions agent_options(Recording& recording) {
    const Settings& settings = config.settings;
    const ModelProfile& profile = model->profile();
    AgentOptions made{.system_prompt = system_prompt(
                          profile, {options.instructions, tools->load_instructions(config)}),
                      .preamble = briefing->preamble(profile),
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
    briefing->hold(options.has_one_task ? tools->end_jobs() : tools->take_news());
    workspace->undo.finish_task();
  }

  std::vector<Interceptor> interceptors() {
    std::vector<Interceptor> all = options.interceptors;
    all.push_back(tools->nested_instructions([this](const std::string& text) {
      return has_text(agent->transcript().messages(), config.redactor->mask(text));
    }));
    return all;
  }

  void start_session(Recording recording) {
    briefing->start_session(!recording.workspace.empty() &&
                            recording.workspace != config.settings.workspace);
    start_agent(std::move(recording));
  }

  void start_agent(Recording recording) {
    AgentOptions made = agent_options(recording);
    tools->set_profile(model->profile());
    file->set_model(model_label, made.window);
    dispatcher.emplace(tools->dispatcher(file.get(), interceptors()));
    agent.emplace(model->provider(), *dispatcher, std::move(made), [this](const Event& event) {
      // `done` is the last event, so undo's warnings must come before it.
      if (std::holds_alternative<DoneEvent>(event)) finish_task();
      frontend().emit(event);
    });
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
  std::unique_ptr<SessionFile> file;
  std::optional<WorkspaceRuntime> workspace;
  std::optional<ToolRuntime> tools;
  std::unique_ptr<ConnectedModel> model;
  std::optional<Briefing> briefing;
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
  Briefing& briefing = *parts_->briefing;
  if (!agent.transcript().entries().empty()) {  // A new session need not open the undo store.
    for (const std::string& note : undo.take_notes(file.id())) briefing.hold(note);
  }
  briefing.hold(parts_->tools->take_news());
  briefing.update(agent, parts_->model->profile(), stop);
  const auto undoable = undo.begin_task({file.id(), file.next_task_id(), prompt}, stop);
  TaskState task = agent.run(prompt, stop);
  if (parts_->options.has_one_task) briefing.deliver(agent);
  if (task.error) task.error->reword(parts_->config.redactor->mask_message(task.error->what()));
  return task;
}

void Session::attach_mentioned(const std::string& prompt, Attaching what,
                               const std::stop_token& stop) {
  Areas& areas = parts_->workspace->areas;
  Agent& agent = *parts_->agent;
  const auto opened = open_everywhere(areas, what == Attaching::everything);
  for (const std::string& path : paths_to_attach(prompt, what, areas)) {
    parts_->briefing->update(agent, parts_->model->profile(), stop);
    std::error_code missing;
    const ToolResult result =
        parts_->tools->dispatcher(nullptr, parts_->interceptors())
            .dispatch(
                call_to_show(path, fs::is_directory(areas.workspace().root() / path, missing)),
                {stop, parts_->frontend().emit, result_limit(agent.window())});
    throw_if_stopped(stop);
    const std::string text =
        fmt::format("<{0} path={1}>\n{2}\n</{0}>",
                    result.outcome == Outcome::executed ? "attached" : "not_attached",
                    to_text(path), result.content);
    agent.add({{Role::user, {Text{text, "", result.images}}}});
  }
}

void Session::tell_of_command(const std::string& command, std::string_view output,
                              const std::string& ending) {
  constexpr std::size_t kMaxBytes = 16'000;
  parts_->workspace->areas.for_reading(
      ".");  // This learns the values to mask in the workspace's .env.
  const std::string shown =
      keep_ends(parts_->config.redactor->mask(make_valid_utf8(output)),
                std::min(kMaxBytes, result_limit(parts_->agent->window())), "\n[Cut here.]\n");
  parts_->briefing->hold(
      fmt::format("(The user ran a command outside the sandbox. It ended with "
                  "{}.)\n<user_command>\n$ {}\n{}\n</user_command>",
                  ending, abbreviate(command, 2000), trim(shown)));
}

bool Session::compact(const std::stop_token& stop) { return parts_->agent->compact(stop); }

void Session::open(const std::optional<std::string>& resume) {
  Recording recording = parts_->open_file(resume, parts_->frontend().emit);
  parts_->announce();
  parts_->tools->start_new_session();
  parts_->start_session(std::move(recording));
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
  parts_->briefing->hold(parts_->tools->take_news());
}

std::vector<JobStatus> Session::jobs() const { return parts_->workspace->sandbox.jobs().list(); }

void Session::stop_job(int number) {
  parts_->workspace->sandbox.jobs().stop(number, "by the user");
  parts_->briefing->hold(parts_->tools->take_news());
}

void Session::end_jobs() {
  const std::string news = parts_->tools->end_jobs();
  parts_->briefing->hold(news);
  if (!parts_->agent->transcript().entries().empty()) parts_->briefing->deliver(*parts_->agent);
}

UndoHistory& Session::changes() { return parts_->workspace->undoer; }

SessionStatus Session::status() const {
  return {parts_->file->id(),
          parts_->config.settings.workspace,
          parts_->model_label,
          parts_->tools->mode(),
          std::string(name_of(parts_->workspace->sandbox.tier())),
          parts_->agent->tokens_used(),
          parts_->agent->window(),
          other_folders(parts_->workspace->areas),
          parts_->tools->instruction_sources()};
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
