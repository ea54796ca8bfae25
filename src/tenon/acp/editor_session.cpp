#include "tenon/acp/editor_session.hpp"

#include <algorithm>

#include "tenon/acp/file_changes.hpp"
#include "tenon/acp/parameters.hpp"
#include "tenon/app/model_options.hpp"
#include "tenon/core/text.hpp"

namespace tenon::acp {
namespace {

Json listed_command(const UserCommand& command) {
  Json listed = {{"name", command.name.substr(1)}, {"description", as_title(command.description)}};
  if (!command.argument_hint.empty()) listed["input"] = {{"hint", as_title(command.argument_hint)}};
  return listed;
}

Configuration with_choice(const Configuration& config, const std::string& model) {
  return model.empty() ? config : with_model(config, model);
}

const char* stop_reason(const TaskState& task, const Session& session) {
  if (task.error) return task.error->kind() == ErrorKind::check ? "end_turn" : "refusal";
  if (task.status == TaskStatus::interrupted) return "cancelled";
  if (task.status == TaskStatus::done) return "end_turn";
  if (task.steps_used >= session.configuration().settings.max_steps) return "max_turn_requests";
  return session.status().is_cut_off ? "max_tokens" : "end_turn";
}

Json usage_of(const Usage& usage) {
  return {{"totalTokens", usage.input_tokens + usage.output_tokens},
          {"inputTokens", usage.input_tokens},
          {"outputTokens", usage.output_tokens},
          {"cachedReadTokens", usage.cached_tokens}};
}

}  // namespace

EditorSession::EditorSession(const Services& services, std::string id, fs::path folder,
                             ConfigurationSources sources)
    : services_(services),
      id_(std::move(id)),

      folder_(std::move(folder)),
      sources_(std::move(sources)) {}

bool EditorSession::has_sources(const ConfigurationSources& other) const {
  return std::ranges::equal(sources_.flags, other.flags, [](const auto& own, const auto& given) {
    return own.first == given.first && own.second.words == given.second.words;
  });
}

void EditorSession::open(const Json& id, Opening opening,
                         const std::shared_future<void>& predecessor) {
  // An editor that loads a session again has lost the turn's question, if there is one.
  if (opening == Opening::loaded) requests_.cancel_prompts();
  requests_.add(id, [this, id, opening, predecessor](const std::stop_token& stop) {
    if (predecessor.valid()) predecessor.wait();
    const bool is_open = respond(id, [&] {
      try {
        return describe(opening, stop);
      } catch (...) {
        if (!config_) close(nullptr);
        throw;
      }
    });
    // Only now: editors drop the updates of a session that they don't know yet.
    if (is_open) announce_commands();
  });
}

void EditorSession::prompt(const Json& id, const Json& blocks) {
  Prompt prompt = read_prompt(blocks, folder_);
  const std::string first_text(trim(string_member(blocks.front(), "text")));
  requests_.add(
      id,
      [this, id, prompt = std::move(prompt), first_text](const std::stop_token& stop) {
        respond(id, [&] { return take_turn(prompt, first_text, stop); });
      },
      true);
}

void EditorSession::choose_mode(const std::string& name) {
  choices_.choose_mode(name);
  // During a turn, the next call applies it.
  requests_.add(nullptr, [this](const std::stop_token&) { apply_mode(); });
}

void EditorSession::set_mode(const Json& id, const std::string& name) {
  choose_mode(name);
  services_.client.update(id_, "config_option_update",
                          {{"configOptions", choices_.config_options()}});
  services_.client.respond(id, [] { return Json::object(); });
}

void EditorSession::set_option(const Json& id, const std::string& option,
                               const std::string& value) {
  const auto options = [this] { return Json{{"configOptions", choices_.config_options()}}; };
  if (option == "mode") {
    choose_mode(value);
    services_.client.update(id_, "current_mode_update", {{"currentModeId", value}});
    services_.client.respond(id, options);
    return;
  }
  if (option != "model") throw invalid_parameters("The options are `mode` and `model`.");
  requests_.add(id, [this, id, value, options](const std::stop_token& stop) {
    respond(id, [&] {
      change_model(value, stop);
      return options();
    });
  });
}

void EditorSession::close(const Json& id) {
  const bool is_first = !is_closed_.exchange(true);
  requests_.cancel_prompts();
  requests_.add(nullptr, [this, id, is_first](const std::stop_token&) {
    try {
      if (session_) session_->end_jobs();
    } catch (const std::exception&) {  // They end with the session in any case.
    }
    session_.reset();
    reservation_ = Fd();
    if (is_first) ending_.set_value();
    if (!id.is_null()) services_.client.respond(id, [] { return Json::object(); });
  });
}

bool EditorSession::respond(const Json& id, const std::function<Json()>& work) {
  return services_.client.respond(id, [&] {
    try {
      return work();
    } catch (Error& error) {
      error.reword(sources_.redactor->mask_message(error.what()));
      throw;
    }
  });
}

Json EditorSession::describe(Opening opening, const std::stop_token& stop) {
  throw_if_stopped(stop);
  bool needs_trust = false;
  ConfigurationSources sources = sources_;
  sources.ask_trust = [&](const std::string&) { return !(needs_trust = true); };
  Configuration config = session_ ? config_.value() : load_configuration(sources, Load::everything);
  std::vector<std::string> models;
  try {
    models = model_options(config, stop);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::config) throw;
    if (!needs_trust)  // Otherwise the key may be among the settings that were left out.
      throw RequestError(kAuthenticationRequired, config.redactor->mask_message(error.what()));
  }
  const fs::path file = session_file(config, id_);
  is_stored_ = !file.empty();
  if (is_stored_ && !session_ && !reservation_) reservation_ = reserve_session(file);
  const SessionPreview preview = preview_session(
      config, opening == Opening::loaded ? file : fs::path(),
      [this](const Event& event) { early_warnings_.push_back(event); }, stop);
  choices_.set_defaults(config.settings.mode, std::move(models));
  config_ = std::move(config);
  user_commands_ = preview.commands;
  view_.replay(preview);
  Json result = {{"modes", choices_.modes()}, {"configOptions", choices_.config_options()}};
  if (opening == Opening::created) result["sessionId"] = id_;
  return result;
}

void EditorSession::announce_commands() {
  const Commands& own = services_.commands;
  Json commands = Json::array();
  for (const UserCommand& command : own.offered) commands.push_back(listed_command(command));
  for (const UserCommand& command : user_commands_) {
    if (std::ranges::count(own.reserved, ascii_lower(command.name)) == 0)
      commands.push_back(listed_command(command));
  }
  services_.client.update(id_, "available_commands_update", {{"availableCommands", commands}});
}

void EditorSession::change_model(const std::string& value, const std::stop_token& stop) {
  if (!config_) throw RequestError(kNotFound, "The session could not be opened.");
  request_stop_ = stop;
  const std::string model = choices_.model_for(value);
  if (model == choices_.model()) return;
  const Configuration chosen = with_choice(*config_, model);
  if (session_)
    session_->change_model(chosen, stop);
  else
    model_options(chosen, stop);  // It throws if the model can't be used.
  choices_.choose_model(model);
}

Session& EditorSession::started(const std::stop_token& stop) {
  if (session_) return *session_;
  if (!config_) throw RequestError(kNotFound, "The session could not be opened.");
  for (const Event& event : std::exchange(early_warnings_, {})) view_.show(event);
  ConfigurationSources sources = sources_;
  sources.ask_trust = [&](const std::string& description) {
    return permissions_.ask_for_trust(sources_.redactor->mask(description), stop);
  };
  config_ = load_configuration(sources, Load::everything);
  const Json shown = choices_.config_options();
  choices_.set_defaults(config_->settings.mode, model_options(*config_, stop));
  if (const Json options = choices_.config_options(); options != shown) {
    services_.client.update(id_, "config_option_update", {{"configOptions", options}});
    services_.client.update(id_, "current_mode_update",
                            {{"currentModeId", name_of(choices_.mode())}});
  }
  Configuration chosen = with_choice(*config_, choices_.model());
  chosen.settings.mode = choices_.mode();
  SessionOptions options{.new_id = id_, .shared = &services_.shared};
  if (is_stored_) options.resume = id_;
  options.interceptors.emplace_back([this](const Call& call) -> AfterCall {
    if (!call.context.is_inner) apply_mode();
    return session_ ? watch_changes(call, *session_, view_) : AfterCall();
  });
  reservation_ = Fd();
  session_ = std::make_unique<Session>(std::move(chosen), frontend(), std::move(options), stop);
  user_commands_ = session_->commands();
  announce_commands();  // Again, since an editor may miss even what comes just after the response.
  return *session_;
}

void EditorSession::begin_step() {
  view_.show_usage(session_->status());
  if (std::exchange(is_stored_, true)) return;
  // Not earlier, since the task's start finds the secrets in the workspace's files.
  services_.client.update(id_, "session_info_update",
                          {{"title", as_title(sources_.redactor->mask(first_prompt_))}});
}

Frontend EditorSession::frontend() {
  const auto emit = [this](const Event& event) {
    // A session that was killed reports its unfinished calls as it starts. They are in the history.
    const bool is_of_call =
        std::holds_alternative<CallEvent>(event) || std::holds_alternative<ResultEvent>(event);
    if (is_of_call && !session_) return;
    if (session_ && std::holds_alternative<StepEvent>(event)) begin_step();
    view_.show(event);
  };
  return {emit, std::bind_front(&EditorSession::ask, this), [this](const std::string& question) {
            return permissions_.confirm(question, question, request_stop_);
          }};
}

Answer EditorSession::ask(const Question& question, const std::stop_token& stop) {
  Answer answer;
  try {
    answer = permissions_.ask(question, view_.file_of(question.call_id), stop);
  } catch (const Interrupted&) {
    requests_.cancel_running();  // The answer `cancelled` may come before the notification.
    throw;
  }
  if (answer.choice == Answer::no) return answer;
  if (apply_mode() && is_read_only(choices_.mode())) return {Answer::again};
  view_.show_running(question.call_id);
  return answer;
}

bool EditorSession::apply_mode() {
  const Mode mode = choices_.mode();
  if (!session_ || session_->status().mode == mode) return false;
  session_->set_mode(mode);
  return true;
}

bool EditorSession::is_own_command(const std::string& text) const {
  const auto [word, rest] = split_first_word(text);
  const std::vector<UserCommand>& offered = services_.commands.offered;
  const auto command = std::ranges::find(offered, ascii_lower(word), &UserCommand::name);
  return command != offered.end() && (rest.empty() || !command->argument_hint.empty());
}

Json EditorSession::take_turn(const Prompt& prompt, const std::string& first_text,
                              const std::stop_token& stop) {
  request_stop_ = stop;
  std::exception_ptr failure;
  Json result = {{"stopReason", "end_turn"}};
  try {
    throw_if_stopped(stop);
    started(stop);
    apply_mode();
    if (is_own_command(first_text))
      run_command(first_text, stop);
    else
      result = run_task(prompt, stop);
  } catch (const Interrupted&) {
    result["stopReason"] = "cancelled";
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  view_.end_turn();
  if (session_) view_.show_usage(session_->status());
  if (stop.stop_requested())
    result["stopReason"] = "cancelled";
  else if (failure)
    std::rethrow_exception(failure);
  return result;
}

void EditorSession::run_command(const std::string& line, const std::stop_token& stop) {
  const Redactor& redactor = *sources_.redactor;
  const auto show = [&](std::string_view text, std::string_view language) {
    view_.say(fenced(redactor.mask(make_valid_utf8(text)), language));
  };
  const auto confirm = [&](const std::string& title, const std::string& details) {
    return permissions_.confirm(title, redactor.mask(details), stop);
  };
  try {
    services_.commands.run(line, {*session_, stop, show, confirm});
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error& error) {
    view_.say(escaped(redactor.mask_message(error.what())));
  }
}

Json EditorSession::run_task(const Prompt& prompt, const std::stop_token& stop) {
  if (!is_stored_) first_prompt_ = prompt.text;
  const TaskState task = session_->run(prompt, stop);
  if (task.error && task.error->kind() != ErrorKind::refusal &&
      task.error->kind() != ErrorKind::check)
    throw Error(*task.error);
  if (task.error) view_.say(escaped(task.error->what()));
  return {{"stopReason", stop_reason(task, *session_)}, {"usage", usage_of(task.usage)}};
}

}  // namespace tenon::acp
