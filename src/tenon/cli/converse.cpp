
#include <csignal>

#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// Shows that tenon is working, while the result exists.
auto show_busy(ConversationUi& ui) {
  ui.set_busy(true);
  return ScopeExit([&ui] { ui.set_busy(false); });
}

Completions completions_for(Session& session, std::string_view typed) {
  if (typed.starts_with('/') && !contains(typed, " "))
    return {typed.size(), commands_from(session, typed)};
  const std::size_t mark = typed.rfind('@');
  if (mark == std::string_view::npos) return {};
  const std::string start(typed.substr(mark + 1));
  return {start.size(), session.paths_from(start)};
}

bool has_capable_terminal(const Invocation& invocation, const Configuration& config) {
  const Console& console = invocation.console;
  return !config.settings.json && input_is_terminal() && console.out_is_terminal() &&
         console.can_redraw();
}

/// Ctrl-C ends the current task; any other signal ends tenon.
bool must_end(const Invocation& invocation) {
  const int signal = invocation.interrupts.signal();
  return signal != 0 && signal != SIGINT;
}

/// Returns nothing when the user quits.
std::optional<std::string> next_line(const Conversation& chat) {
  while (!must_end(chat.invocation)) {
    chat.invocation.interrupts.reset();
    try {
      std::optional<std::string> line = chat.ui.read_prompt();
      if (!line || is_quit(*line)) return std::nullopt;
      if (!is_blank(*line)) return line;
    } catch (const Interrupted&) {
      if (!must_end(chat.invocation))
        chat.ui.say("(Ctrl-D or quit ends the conversation.)", ConversationUi::Tone::dim);
    }
  }
  return std::nullopt;
}

void respond(const Conversation& chat, const std::string& line) {
  const auto busy = show_busy(chat.ui);
  try {
    if (is_command(line) && !is_users_command(chat.session, line))
      return run_command_line(chat, line);
    const TaskState task =
        chat.session.run(Prompt{line, Prompt::Author::person}, chat.invocation.stop());
    chat.ui.say(closing_line(task, chat.session), ConversationUi::Tone::dim);
    if (task.status != TaskStatus::interrupted) chat.session.notify_idle(chat.invocation.stop());
  } catch (const Interrupted&) {
    chat.ui.say("Interrupted.", ConversationUi::Tone::dim);
  } catch (const std::runtime_error& error) {
    chat.ui.say(error.what(), ConversationUi::Tone::error);
  }
}

}  // namespace

int converse(Invocation& invocation) {
  return invocation.reporting_as_task("", [&] {
    const Configuration config = configure_with_model(invocation);
    std::unique_ptr<ConversationUi> ui;
    std::optional<Session> session;
    const Completer complete = [&](std::string_view typed) {
      return completions_for(*session, typed);
    };
    ui = has_capable_terminal(invocation, config) ? terminal_ui(invocation, config, complete)
                                                  : plain_ui(invocation);
    {
      const auto busy = show_busy(*ui);
      session.emplace(config, ui->frontend(), SessionOptions{invocation.arguments.resume},
                      invocation.stop());
    }
    ui->say(opening_lines(session->status()), ConversationUi::Tone::dim);
    const Conversation chat{invocation, *ui, *session};
    while (const std::optional<std::string> line = next_line(chat)) respond(chat, *line);
    session->end_jobs();
    return must_end(invocation) ? kExitInterrupted : kExitDone;
  });
}

}  // namespace tenon::cli
