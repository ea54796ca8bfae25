#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "tenon/app/session.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// Nothing once the user has had enough.
std::optional<std::string> next_prompt(Invocation& invocation) {
  Console& console = invocation.console;
  while (invocation.interrupts.signal() != SIGHUP) {
    invocation.interrupts.reset();
    console.end_line();
    invocation.display.style.json ? console.err("> ") : console.out("> ");
    try {
      const std::optional<std::string> line = read_line(STDIN_FILENO, invocation.stop());
      if (!line) return std::nullopt;
      if (::isatty(STDIN_FILENO) == 1) console.line_was_entered();
      const std::string word = ascii_lower(trim(*line));
      if (word == "quit" || word == "exit" || word == "/quit") return std::nullopt;
      if (!is_blank(*line)) return std::string(trim(without_bom(*line)));
    } catch (const Interrupted&) {
      if (invocation.interrupts.signal() != SIGINT) return std::nullopt;
      console.note("(Ctrl-D or quit ends the conversation.)");
    }
  }
  return std::nullopt;
}

}  // namespace

int converse(Invocation& invocation) {
  return invocation.reporting_as_task("", [&] {
    const Settings settings = invocation.settings();
    invocation.display.style.stream = true;
    Session session(settings, invocation.frontend(), invocation.arguments.resume,
                    invocation.stop());
    invocation.console.note(fmt::format(
        "tenon {} in {} (sandbox: {}). Type a task; quit or Ctrl-D ends.", TENON_VERSION,
        settings.workspace.string(), name_of(session.workbench().sandbox().tier())));
    while (const std::optional<std::string> prompt = next_prompt(invocation)) {
      session.run(*prompt, invocation.stop());
    }
    return invocation.interrupts.signal() == 0 ? kExitDone : kExitInterrupted;
  });
}

}  // namespace tenon::cli
