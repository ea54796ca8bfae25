#include <atomic>
#include <csignal>

#include "tenon/app/recordings.hpp"
#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// Shows that tenon is working, while the result exists.
auto show_busy(ConversationUi& ui) {
  ui.set_busy(true);
  return ScopeExit([&ui] { ui.set_busy(false); });
}

/// While the agent works, only what any thread may ask is offered.
Completions completions_for(const Session* session, std::string_view typed, bool is_at_work) {
  if (session == nullptr) return {};
  if (typed.starts_with('/') && !contains(typed, " "))
    return {typed.size(), commands_from(is_at_work ? nullptr : session, typed)};
  const std::size_t mark = typed.rfind('@');
  if (mark == std::string_view::npos) return {};
  const std::string part(typed.substr(mark + 1));
  std::vector<std::string> paths =
      is_at_work ? std::vector<std::string>() : session->paths_from(part);
  return {part.size(), paths.empty() ? session->paths_with(part) : std::move(paths)};
}

bool has_capable_terminal(const Invocation& invocation, const Configuration& config) {
  const Console& console = invocation.console;
  return !config.settings.json && input_is_terminal() && console.out_is_terminal() &&
         console.can_redraw();
}

/// Connects a user interface and a session, and reads prompts until the user quits.
class ConversationLoop {
 public:
  ConversationLoop(Invocation& invocation, const Configuration& config)
      : invocation_(invocation),
        config_(config),
        ui_(has_capable_terminal(invocation, config) ? terminal_ui(invocation, config, sources())
                                                     : plain_ui(invocation, config)) {}

  int run() {
    if (!open_session()) return kExitDone;
    ui_->say(opening_lines(session().status()), Tone::dim);
    show_earlier_tasks(chat());
    if (!is_blank(invocation_.operand(0))) ui_->queue(invocation_.operand(0));
    while (const std::optional<std::string> line = next_line()) respond(*line);
    session().end_jobs();
    return must_end() ? kExitInterrupted : kExitDone;
  }

 private:
  Session& session() const { return *open_; }
  Conversation chat() {
    return {invocation_, *ui_, session(), plan_, next_task_, invocation_.stop()};
  }

  /// Ctrl-C ends the current task; any other signal ends tenon.
  bool must_end() const {
    const int signal = invocation_.interrupts.signal();
    return signal != 0 && signal != SIGINT;
  }

  TerminalSources sources() {
    return {[this](std::string_view typed) { return completions_for(open_, typed, false); },
            [this](std::string_view typed) { return completions_for(open_, typed, true); },
            [this](const std::string& code, const std::string& language) {
              return open_ == nullptr ? std::nullopt : session().highlight(code, language);
            }};
  }

  void take_mode() {
    if (const std::optional<Mode> mode = ui_->take_mode()) session().set_mode(*mode);
  }

  Frontend frontend() {
    Frontend made = ui_->frontend();
    made.emit = [this, emit = made.emit](const Event& event) {
      const auto* call = std::get_if<CallEvent>(&event);
      // A session that was killed reports its unfinished calls while it is being opened.
      if (open_ != nullptr &&
          (std::holds_alternative<StepEvent>(event) || (call != nullptr && call->parent.empty())))
        ui_->set_status(session().status());
      emit(event);
    };
    if (!made.ask) return made;
    made.ask = [this, ask = made.ask](const Question& question,
                                      const std::stop_token& stop) -> Answer {
      ui_->set_status(session().status());
      Answer answer = ask(question, stop);
      if (!is_command(answer.words)) return answer;
      run_command_at_question(chat(), answer.words);
      return {Answer::again};
    };
    return made;
  }

  /// False if the user has picked none.
  bool open_session() {
    const auto busy = show_busy(*ui_);
    const Arguments& arguments = invocation_.arguments;
    SessionOptions options{.resume = arguments.resume, .forks = arguments.forks};
    if (arguments.picks_session) {
      const std::vector<SessionSummary> sessions = session_summaries(config_, ui_->frontend().emit);
      if (sessions.empty()) throw config_error("This workspace has no session yet.");
      if (!ui_->can_pick())
        throw config_error("--resume needs an id here. The sessions are:\n{}",
                           trim(session_lines(sessions)));
      options.resume = pick_session(*ui_, sessions);
      if (!options.resume) return false;
    }
    // So that a mode which is chosen during a task counts from the next call.
    options.interceptors.emplace_back([this](const Call& call) -> AfterCall {
      if (!call.context.is_inner) take_mode();
      return {};
    });
    session_ =
        std::make_unique<Session>(config_, frontend(), std::move(options), invocation_.stop());
    open_ = session_.get();
    return true;
  }

  /// Returns nothing when the user quits.
  std::optional<std::string> next_line() {
    while (!must_end() && !invocation_.is_quitting) {
      invocation_.interrupts.reset();
      ui_->set_status(session().status());
      session().warm_up();
      try {
        std::optional<std::string> line = ui_->read_prompt();
        if (!line || is_quit(*line)) return std::nullopt;
        if (!is_blank(*line)) return line;
      } catch (const Interrupted&) {
        if (!must_end()) ui_->say("(Ctrl-D or quit ends the conversation.)", Tone::dim);
      }
    }
    return std::nullopt;
  }

  void run_task(const Prompt& prompt) {
    const TaskState task = session().run(prompt, invocation_.stop());
    ui_->say(closing_line(task, session()), Tone::dim);
    ui_->set_status(session().status());
    const bool is_plan = session().status().mode == Mode::plan && task.status == TaskStatus::done &&
                         !is_blank(task.answer);
    plan_ = is_plan ? task.answer : "";
    if (task.status != TaskStatus::interrupted) session().notify_idle(invocation_.stop());
    if (is_plan) review_plan(chat());
  }

  void respond(const std::string& line) {
    const auto busy = show_busy(*ui_);
    try {
      take_mode();
      if (is_command(line) && !is_users_command(session(), line))
        run_command_line(chat(), line);
      else
        next_task_ = {line, Prompt::Author::person};
      while (const std::optional<Prompt> prompt = std::exchange(next_task_, {})) run_task(*prompt);
    } catch (const Interrupted&) {
      ui_->say("Interrupted.", Tone::dim);
    } catch (const std::runtime_error& error) {
      ui_->say(error.what(), Tone::error);
    }
  }

  Invocation& invocation_;
  const Configuration& config_;
  std::atomic<Session*> open_ = nullptr;  ///< The thread that reads keys uses it too.
  std::unique_ptr<ConversationUi> ui_;
  std::unique_ptr<Session> session_;
  std::string plan_;
  std::optional<Prompt> next_task_;
};

}  // namespace

int converse(Invocation& invocation) {
  return invocation.reporting_as_task("", [&] {
    const Configuration config = configure_with_model(invocation);
    return ConversationLoop(invocation, config).run();
  });
}

}  // namespace tenon::cli
