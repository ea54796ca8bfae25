// `undo` and `redo`.
#include <fmt/format.h>

#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"

namespace tenon::cli {
namespace {

int travel(Invocation& invocation, bool back) {
  invocation.arguments.sources.reads_servers = false;
  const Settings settings = invocation.settings();
  const Frontend frontend = invocation.quiet_frontend();
  Workbench workbench(settings, frontend);
  workbench.recover();
  History& history = workbench.history();
  const auto report = back ? history.undo(workbench.rewrites(), invocation.stop())
                           : history.redo(workbench.rewrites(), invocation.stop());
  Console& console = invocation.console;
  if (!report) {
    console.note(fmt::format("There is nothing to {} in this workspace.", back ? "undo" : "redo"));
    return kExitFailed;
  }
  console.out(fmt::format("{}: {}\n", back ? "Undid" : "Redid", one_line(report->goal, 200)));
  for (const std::string& line : report->paths.restored)
    console.out(fmt::format("  {}\n", printable(line)));
  for (const std::string& line : report->paths.left)
    console.out(fmt::format("  left alone {}\n", printable(line)));
  if (report->paths.failed)
    console.note("It is not finished. Make room on the disk, and run it again.");
  return report->paths.failed ? kExitFailed : kExitDone;
}

}  // namespace

int undo(Invocation& invocation) { return travel(invocation, true); }
int redo(Invocation& invocation) { return travel(invocation, false); }

}  // namespace tenon::cli
