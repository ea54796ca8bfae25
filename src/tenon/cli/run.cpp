
#include "tenon/app/session.hpp"
#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/denied_calls.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/piped_text.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

namespace {

/// Repeats the whole goal, because a compaction keeps only the latest prompt word for word.
std::string resume_prompt(const std::string& goal) {
  const std::string opening = "Continue this task from where it stopped:\n";
  return goal.empty() || goal.starts_with(opening) ? goal : opening + goal;
}

/// A command at a question is not for the model. Of those of a conversation, only `/mode` works
/// here.
Frontend with_mode_command(Invocation& invocation, std::optional<Session>& session) {
  Frontend frontend = invocation.frontend();
  if (!frontend.ask) return frontend;
  frontend.ask = [&, ask = frontend.ask](const Question& question,
                                         const std::stop_token& stop) -> Answer {
    Answer answer = ask(question, stop);
    if (!answer.words.starts_with('/') || !is_command(answer.words)) return answer;
    const std::string words = ascii_lower(answer.words);
    const auto [name, argument] = split_first_word(words);
    if (const std::optional<Mode> mode = mode_named(argument); name == "/mode" && mode && session)
      session->set_mode(*mode);
    else
      invocation.console.note(
          "The only command here is /mode, with read-only, plan, ask, edit or auto.");
    return {Answer::again};
  };
  return frontend;
}

/// Only flags count, since a file may set the attempts for all tasks.
void require_sound_check_flags(const Invocation& invocation, const Settings& settings) {
  const auto& flags = invocation.arguments.sources.flags;
  if (!settings.check.empty()) return;
  // An unset variable in a script must not turn the check off unnoticed.
  if (flags.contains("check"))
    throw config_error("--check is empty. Give the command that a task must pass.");
  if (!invocation.arguments.resume && flags.contains("attempts") && settings.attempts > 1)
    throw config_error(
        "--attempts needs --check COMMAND, which says whether an attempt has passed.");
}

Frontend noting_denials(Frontend frontend, DeniedCalls& denied) {
  frontend.emit = [&denied, emit = frontend.emit](const Event& event) {
    denied.notice(event);
    emit(event);
  };
  return frontend;
}

}  // namespace

int run(Invocation& invocation) {
  const std::string given = invocation.operand(0);
  return invocation.reporting_as_task(given, [&] {
    const Configuration config = configure_with_model(invocation);
    require_sound_check_flags(invocation, config.settings);
    Prompt prompt{given == "-" ? "" : given, Prompt::Author::script};
    const PipedText piped = decode_piped(
        input_is_terminal() ? "" : read_standard_input(invocation.console, invocation.stop()),
        config.settings.encoding);
    if (!is_blank(piped.text)) prompt.piped = piped.text;
    const auto is_empty = [&] { return is_blank(prompt.text) && prompt.piped.empty(); };
    const std::optional<std::string>& resume = invocation.arguments.resume;
    DeniedCalls denied;
    std::optional<Session> session;
    if (resume || !is_empty())
      session.emplace(
          config, noting_denials(with_mode_command(invocation, session), denied),
          SessionOptions{
              .resume = resume, .has_one_task = true, .forks = invocation.arguments.forks},
          invocation.stop());
    if (session && is_empty())
      prompt = {.text = resume_prompt(session->unfinished_goal()), .resumes = true};
    if (is_empty()) {
      throw config_error("There is no task. Give one: tenon run \"Read README.md\"");
    }
    if (!piped.caution.empty()) session->emit(warning(piped.caution));
    const TaskState task = session->run(prompt, invocation.stop());
    if (const std::string summary = denied.summary(); !summary.empty())
      invocation.console.note(summary);
    return exit_code(task);
  });
}

}  // namespace tenon::cli
