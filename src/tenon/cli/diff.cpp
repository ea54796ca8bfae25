#include "tenon/cli/invocation.hpp"
#include "tenon/cli/reports.hpp"

namespace tenon::cli {

int diff(Invocation& invocation) {
  invocation.arguments.sources.reads_servers = false;
  const Settings settings = invocation.settings();
  const Frontend frontend = invocation.quiet_frontend();
  ToolRuntime workbench(settings, frontend);
  workbench.recover();
  Console& console = invocation.console;
  const auto goal =
      workbench.history().diff([&](auto text) { console.out(text); }, invocation.stop());
  console.note(diff_caption(goal));
  return kExitDone;
}

}  // namespace tenon::cli
