#include <fmt/format.h>

#include "tenon/app/recordings.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/core/diff.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string replay_report(const ReplayOutcome& outcome) {
  if (!outcome.difference)
    return fmt::format("Replayed {}, with no difference.\n", count_of(outcome.same, "call"));
  const auto& [recorded, now] = *outcome.difference;
  return fmt::format("Call {} differs: {} {}\n--- recorded: {}\n+++ now: {}\n{}", outcome.same + 1,
                     recorded.call.name, one_line(recorded.call.arguments, 200),
                     name_of(recorded.result.outcome), name_of(now.outcome),
                     diff_hunks(recorded.result.content + "\n", now.content + "\n", 200));
}

}  // namespace

int replay(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::everything);
  const Frontend frontend = invocation.frontend();
  const Recording recording = open_recording(config, invocation.operand(0), frontend.emit);
  const ReplayOutcome outcome = replay_recording(recording, config, frontend, invocation.stop());
  config.settings.json ? invocation.console.note(replay_report(outcome))
                       : invocation.console.out(replay_report(outcome));
  return outcome.difference ? kExitFailed : kExitDone;
}

}  // namespace tenon::cli
