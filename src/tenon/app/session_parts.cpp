#include "tenon/app/session_parts.hpp"

#include <fmt/format.h>

#include "tenon/app/briefing.hpp"
#include "tenon/app/connected_model.hpp"
#include "tenon/app/prompt.hpp"
#include "tenon/app/prompt_builder.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/agent.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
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
    const bool is_too_much =
        profile.brief_tools && !tool.brief.is_offered && !profile.user_chose_tools;
    if (!is_too_much && (organises || !tool.spec.organises))
      role.tools.push_back(profile.brief_tools ? brief_spec(tool) : tool.spec);
  }
  for (ToolSpec& tool : role.tools)
    tool.guided.is_shown = tool.guided.is_shown || profile.user_chose_tools;
  return role;
}

/// A task whose attempts have all failed gets new ones.
std::optional<CheckProgress> where_to_resume(const RecordedTask& task) {
  const std::optional<Error>& error = task.state.error;
  const bool has_ended =
      error ? error->kind() == ErrorKind::check : task.state.status == TaskStatus::stopped;
  if (!task.progress || !has_ended) return task.progress;
  return CheckProgress{task.progress->command, task.progress->max_attempts};
}

bool has_text(const Messages& messages, const std::string& text) {
  return std::ranges::any_of(messages, [&](const Message& message) {
    return std::ranges::any_of(message.all<Text>(),
                               [&](auto* one) { return contains(one->text, text); }) ||
           std::ranges::any_of(message.all<ToolResult>(),
                               [&](auto* one) { return contains(one->content, text); });
  });
}

}  // namespace

Session::Parts::Parts(Configuration given, const Frontend& unmasked, SessionOptions wanted,
                      const std::stop_token& stop)
    : config(std::move(given)), options(std::move(wanted)) {
  Additions added{options.tools, options.hooks};
  if (!config.settings.output_schema.empty())
    added.answer_tool =
        structured_answer.emplace(config.settings.output_schema, config.redactor).tool();
  const auto choice = options.provider ? std::nullopt : std::optional(choose_model(config, stop));
  model_label = choice ? choice->label() : "the program's own";
  const Frontend ordered = with_session_event_first(unmasked);
  if (choice) price = choice->price;
  std::string original;
  if (options.forks && options.resume) {
    const fs::path source =
        SessionFolder(workspace_folder(config) / "sessions").find(*options.resume);
    original = source.stem();
    options.resume = copy_of(source, read_recording(source, {}), {});
  }
  Recording recording = open_file(options.resume, ordered.emit);
  workspace.emplace(config, ordered, options.shared);
  if (!original.empty()) workspace->undo.hand_over(original, file->id(), true);
  announce();
  tools.emplace(*workspace, config, stop, std::move(added));
  tools->warn_of_weak_sandbox();
  model = choice ? connect(config, *choice, recording, stop)
                 : std::make_unique<ConnectedModel>(config, options.provider);
  briefing.emplace(*workspace, *tools, static_cast<bool>(unmasked.ask));
  start_session(std::move(recording), options.resume ? "resume" : "startup", stop);
}

Session::Parts::~Parts() { end_session(frontend().ask ? "prompt_input_exit" : "other"); }

HookOutput Session::Parts::run_hooks_between_tasks(const HookInput& input) {
  if (!tools->hooks().has(input.event)) return {};
  const auto undoable = workspace->undo.begin_task(undo_task, input.stop);
  return tools->hooks().run(input);
}

void Session::Parts::end_session(const std::string& cause) noexcept {
  try {
    if (std::exchange(is_open, false))
      run_hooks_between_tasks({.event = HookEvent::session_end, .cause = cause});
  } catch (const std::exception&) {  // The session ends all the same.
  }
}

void Session::Parts::announce() {
  frontend().emit(SessionEvent{file->id(), config.settings.workspace, model_label,
                               std::string(name_of(workspace->sandbox.tier()))});
}

Recording Session::Parts::open_file(const std::optional<std::string>& resume,
                                    const EventSink& warn) {
  const fs::path& root = config.settings.workspace;
  const SessionFolder sessions(workspace_folder(config) / "sessions");
  fs::path path = resume ? sessions.find(*resume) : sessions.make_room();
  if (const std::string id = std::exchange(options.new_id, {}); !id.empty() && !resume)
    path.replace_filename(id + path.extension().string());
  if (file && path.stem() == file->id()) throw config_error("That session is already open here.");
  auto opened = std::make_unique<SessionFile>(path, root, config.redactor);
  Recording recording = resume ? read_recording(path, warn) : Recording();
  load_latest_images(path, recording.entries);
  file = std::move(opened);
  const bool is_unfinished =
      !recording.tasks.empty() && recording.tasks.back().state.status != TaskStatus::done;
  unfinished_goal = is_unfinished ? recording.tasks.back().state.goal : "";
  unfinished_check = is_unfinished ? where_to_resume(recording.tasks.back()) : std::nullopt;
  const auto latest =
      std::span(recording.tasks).last(std::min<std::size_t>(recording.tasks.size(), 3));
  earlier_tasks.assign(latest.begin(), latest.end());
  ledger.reset(recording.spending);
  return recording;
}

void Session::Parts::switch_to(const std::optional<std::string>& resume, bool is_copy,
                               const std::stop_token& stop) {
  const std::string cause = resume ? "resume" : "clear";
  Recording recording = open_file(resume, frontend().emit);
  end_session(cause);
  announce();
  tools->start_new_session(is_copy);
  start_session(std::move(recording), cause, stop);
}

std::unique_ptr<ConnectedModel> Session::Parts::connect(const Configuration& chosen,
                                                        ModelChoice choice,
                                                        const Recording& history,
                                                        const std::stop_token& stop) const {
  choice.endpoint.session = file->id();
  const auto adjust = [&](ModelProfile& profile) {
    // The provider sees only what compaction has left, so it could miss these calls.
    if (has_called_natively(history, choice.endpoint.model)) profile.bare_json_calls = false;
    if (options.adjust_profile) options.adjust_profile(profile);
  };
  return std::make_unique<ConnectedModel>(chosen, choice, frontend(), stop, adjust, options.shared);
}

Recording Session::Parts::so_far() const {
  const std::span<const Entry> entries = agent->transcript().entries();
  return {.id = file->id(), .entries = {entries.begin(), entries.end()}};
}

AgentOptions Session::Parts::agent_options(Recording& recording) {
  const Settings& settings = config.settings;
  const ModelProfile& profile = model->profile();
  AgentOptions made{.system_prompt = system_prompt(
                        profile, {options.instructions, tools->load_instructions(config),
                                  settings.added_system_prompt,
                                  structured_answer ? StructuredAnswer::instructions() : ""}),
                    .preamble = briefing->preamble(profile),
                    .max_steps = settings.max_steps,
                    .role = agent_role(tools->registry(), profile, profile.organising_tools),
                    .max_output_tokens = settings.model.max_output_tokens,
                    .window = model->window(),
                    .journal = file.get(),
                    .history = std::move(recording.entries),
                    .interjection = [this] { return interjection(); },
                    .compaction = tools->hooks().compaction_watcher()};
  if (structured_answer) made.role.stop_checks.push_back(structured_answer->stop_check());
  std::ranges::copy(options.stop_checks, std::back_inserter(made.role.stop_checks));
  made.role.stop_checks.push_back(tools->hooks().stop_check());
  made.role.stop_checks.emplace_back([this](const ProposedStop& proposed) {
    return checked_task ? checked_task->check_answer(proposed) : std::nullopt;
  });
  if (model->another_provider())
    made.another_provider = [this] {
      return tools->hooks().until_ended(
          ledger.meter(model->another_provider()(), model_label, price));
    };
  if (profile.organising_tools) made.sub_agent_role = agent_role(tools->registry(), profile, false);
  if (structured_answer && made.sub_agent_role)
    std::erase_if(made.sub_agent_role->tools,
                  [name = structured_answer->tool().spec.name](const ToolSpec& tool) {
                    return tool.name == name;
                  });
  if (!settings.model.context_window && recording.lowered_windows.contains(model_label))
    made.window = std::min(made.window, recording.lowered_windows.at(model_label));
  return made;
}

void Session::Parts::finish_task() {
  briefing->hold(options.has_one_task ? tools->end_jobs() : tools->take_news());
  workspace->undo.finish_task();
  if (options.has_one_task) end_session("other");
}

void Session::Parts::drop_unfit_answer(TaskState& task) const {
  if (structured_answer && task.status != TaskStatus::done) task.answer.clear();
}

void Session::Parts::report(const Event& event) {
  const auto* done = std::get_if<DoneEvent>(&event);
  if (done == nullptr) return frontend().emit(event);
  finish_task();  // `done` is the last event, so undo's warnings must come before it.
  const std::string failures = tools->failed_commands().report();
  if (!failures.empty() && done->task.status != TaskStatus::interrupted)
    frontend().emit(warning(failures));
  DoneEvent last = *done;
  drop_unfit_answer(last.task);
  frontend().emit(last);
}

BuiltPrompt Session::Parts::prepare(const Prompt& prompt, bool with_first_steps,
                                    const std::stop_token& stop) {
  const auto call = [&](const ToolCall& wanted, bool is_shown) {
    Caller caller{.stop = stop, .max_result_bytes = result_limit(agent->window())};
    if (is_shown) caller.emit = frontend().emit;
    return tools->dispatcher(nullptr, interceptors()).dispatch(wanted, caller);
  };
  BuiltPrompt built = PromptBuilder(*workspace, *tools, call, stop)
                          .build(prompt, result_limit(agent->window()), with_first_steps);
  for (Text& attachment : built.attachments) agent->add({{Role::user, {std::move(attachment)}}});
  if (!prompt.approved_plan.empty())
    agent->add(
        {{Role::user,
          {Text{make_valid_utf8("The user has approved this plan:\n" + prompt.approved_plan)}}},
         Entry::Kind::plan});
  return built;
}

std::string Session::Parts::interjection() {
  const std::string said = frontend().interjection ? frontend().interjection() : "";
  try {
    return said.empty() ? "" : prepare({said, options.interjection_author}, false, task_stop).text;
  } catch (const Error& error) {  // A hook has refused it.
    frontend().emit(warning(error.what()));
    return "";
  }
}

std::optional<CheckProgress> Session::Parts::check_for(const Prompt& prompt) {
  if (tools->mode() == Mode::plan) return std::nullopt;  // A plan can't pass it.
  std::optional<CheckProgress> progress = std::exchange(unfinished_check, {});
  if (progress && !prompt.resumes && prompt.text != unfinished_goal) {
    if (check.empty() && progress->prompt_number != 0 && options.has_one_task)
      frontend().emit(
          warning("The check of the unfinished task does not apply to a new prompt. Give --check "
                  "again, or --continue with no prompt."));
    progress.reset();
  }
  if (!progress && check.empty()) return std::nullopt;
  CheckProgress chosen = progress.value_or(CheckProgress());
  if (!check.empty()) chosen.command = make_valid_utf8(check);
  chosen.max_attempts = config.settings.attempts.value_or(chosen.max_attempts);
  return chosen;
}

void Session::Parts::begin_checking(const CheckProgress& progress) {
  if (contains(progress.command, Redactor::kMask))
    throw config_error(
        "The check of this task has a secret, which was not stored. Give --check again.");
  checked_task.emplace(CheckedTaskParts{*workspace, *tools, *file, *agent, model->profile(),
                                        undo_task, config.settings.check_timeout},
                       progress);
}

TaskState Session::Parts::run_task(const Prompt& prompt,
                                   const std::optional<CheckProgress>& progress,
                                   const std::stop_token& stop) {
  TaskState unstarted{make_valid_utf8(prompt.text), TaskStatus::failed};
  task_stop = stop;
  const ScopeExit end_checking([this] { checked_task.reset(); });
  try {
    if (progress) begin_checking(*progress);  // A command in the prompt is guarded too.
    briefing->update(*agent, model->profile(), stop);
    BuiltPrompt built = prepare(prompt, model->profile().attaches_named_files, stop);
    file->set_typed(prompt.piped.empty() ? make_valid_utf8(prompt.text) : "");
    file->set_planning(tools->mode() == Mode::plan);
    if (!checked_task) return agent->run(built.text, stop, std::move(built.first_steps));
    TaskState task = checked_task->run(built.text, stop, std::move(built.first_steps));
    report(DoneEvent{task});
    return task;
  } catch (const Interrupted&) {
    unstarted.status = TaskStatus::interrupted;
  } catch (const TaskEnded&) {
    unstarted.status = TaskStatus::stopped;
  } catch (const Error& error) {
    unstarted.error = error;
  }
  finish_task();
  frontend().emit(DoneEvent{unstarted});
  return unstarted;
}

std::vector<Interceptor> Session::Parts::interceptors() {
  std::vector<Interceptor> all = options.interceptors;
  all.push_back(briefing->mode_interceptor());
  all.emplace_back([this](const Call& call) {
    return checked_task ? checked_task->intercept(call) : AfterCall();
  });
  all.push_back(tools->nested_instructions([this](const std::string& text) {
    return has_text(agent->transcript().messages(), config.redactor->mask(text));
  }));
  return all;
}

void Session::Parts::start_session(Recording recording, const std::string& cause,
                                   const std::stop_token& stop) {
  briefing->start_session(!recording.workspace.empty() &&
                          recording.workspace != config.settings.workspace);
  start_agent(std::move(recording));
  is_open = true;
  undo_task = {file->id(), file->next_task_id(), "The hooks of a session"};
  const HookOutput output =
      run_hooks_between_tasks({.event = HookEvent::session_start, .stop = stop, .cause = cause});
  if (!output.context.empty()) briefing->hold(kHookNoteStart + output.context);
}

void Session::Parts::start_agent(Recording recording) {
  AgentOptions made = agent_options(recording);
  tools->set_profile(model->profile());
  file->set_model(model_label, made.window);
  dispatcher.emplace(tools->dispatcher(file.get(), interceptors()));
  tools->set_session(file->id(), file->path(), model_label);
  agent.reset();
  provider = tools->hooks().until_ended(ledger.meter(model->provider(), model_label, price));
  if (structured_answer) provider = structured_answer->wrap(std::move(provider));
  agent.emplace(*provider, *dispatcher, std::move(made),
                [this](const Event& event) { report(event); });
  for (const RecordedStep& step : recording.left_open) {
    agent->add({{Role::user, {step.result}}, Entry::Kind::result});
    frontend().emit(CallEvent{step.call});
    frontend().emit(ResultEvent{step.call.name, step.result, {}});
  }
}

}  // namespace tenon
