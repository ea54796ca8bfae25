#include <unistd.h>

#include "tenon/app/session.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

int run(Invocation& invocation) {
  const std::string given = invocation.operand(0);
  return invocation.reporting_as_task(given, [&] {
    const Settings settings = invocation.settings();
    std::string prompt = given == "-" ? "" : given;
    if (::isatty(STDIN_FILENO) == 0) {
      const std::string piped = read_standard_input(invocation.console, invocation.stop());
      if (!is_blank(piped)) prompt += (prompt.empty() ? "" : "\n\n") + piped;
    }
    if (is_blank(prompt)) {
      throw Error(ErrorKind::config, "There is no task. Give one: tenon run \"Read README.md\"");
    }
    Session session(settings, invocation.frontend(), invocation.stop());
    return exit_code(session.run(prompt, invocation.stop()));
  });
}

}  // namespace tenon::cli
