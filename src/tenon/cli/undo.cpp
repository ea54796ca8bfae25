// `undo` and `redo`.
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/reports.hpp"

namespace tenon::cli {
namespace {

int travel(Invocation& invocation, bool back) {
  invocation.arguments.sources.reads_servers = false;
  const Settings settings = invocation.settings();
  const Frontend frontend = invocation.quiet_frontend();
  ToolRuntime workbench(settings, frontend);
  workbench.recover();
  const auto report = workbench.travel(back, invocation.stop());
  const std::string text = travel_report(back, report);
  report ? invocation.console.out(text) : invocation.console.note(text);
  return report && !report->paths.failed ? kExitDone : kExitFailed;
}

}  // namespace

int undo(Invocation& invocation) { return travel(invocation, true); }
int redo(Invocation& invocation) { return travel(invocation, false); }

}  // namespace tenon::cli
