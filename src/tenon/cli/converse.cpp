
#include <csignal>

#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// Shows that tenon is at work, for as long as it lives.
class Busy {
 public:
  explicit Busy(ConversationUi& ui) : ui_(ui) { ui_.set_busy(true); }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() { ui_.set_busy(false); }

 private:
  ConversationUi& ui_;
};

Completions completions_for(Session& session, std::string_view typed) {
  if (typed.starts_with('/') && !contains(typed, " ")) return {typed.size(), commands_from(typed)};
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

/// Ctrl-C ends what is under way; any other signal ends tenon.
bool must_end(const Invocation& invocation) {
  const int signal = invocation.interrupts.signal();
  return signal != 0 && signal != SIGINT;
}

/// Nothing once the user has had enough.
std::optional<std::string> next_line(const Conversation& talk) {
  while (!must_end(talk.invocation)) {
    talk.invocation.interrupts.reset();
    try {
      std::optional<std::string> line = talk.ui.read_prompt();
      if (!line || is_quit(*line)) return std::nullopt;
      if (!is_blank(*line)) return line;
    } catch (const Interrupted&) {
      if (!must_end(talk.invocation))
        talk.ui.say("(Ctrl-D or quit ends the conversation.)", ConversationUi::Tone::aside);
    }
  }
  return std::nullopt;
}

void respond(const Conversation& talk, const std::string& line) {
  const Busy busy(talk.ui);
  try {
    if (is_command(line)) return run_command_line(talk, line);
    talk.session.attach_mentioned(line, talk.invocation.stop());
    const TaskState task = talk.session.run(line, talk.invocation.stop());
    talk.ui.say(closing_line(task, talk.session), ConversationUi::Tone::aside);
  } catch (const Interrupted&) {
    talk.ui.say("Interrupted.", ConversationUi::Tone::aside);
  } catch (const std::runtime_error& error) {
    talk.ui.say(error.what(), ConversationUi::Tone::error);
  }
}

}  // namespace

int converse(Invocation& invocation) {
  return invocation.reporting_as_task("", [&] {
    const Configuration config = invocation.configure(Load::everything);
    std::unique_ptr<ConversationUi> ui;
    std::optional<Session> session;
    const Completer complete = [&](std::string_view typed) {
      return completions_for(*session, typed);
    };
    ui = has_capable_terminal(invocation, config) ? terminal_ui(invocation, config, complete)
                                                  : plain_ui(invocation);
    {
      const Busy busy(*ui);
      session.emplace(config, ui->frontend(), SessionOptions{invocation.arguments.resume},
                      invocation.stop());
    }
    ui->say(opening_lines(session->status()), ConversationUi::Tone::aside);
    const Conversation talk{invocation, *ui, *session};
    while (const std::optional<std::string> line = next_line(talk)) respond(talk, *line);
    return must_end(invocation) ? kExitInterrupted : kExitDone;
  });
}

}  // namespace tenon::cli
