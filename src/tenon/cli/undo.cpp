// `undo` and `redo`.

#include "tenon/cli/invocation.hpp"
#include "tenon/cli/reports.hpp"

namespace tenon::cli {
namespace {

int print_report(Console& console, const std::optional<UndoReport>& report,
                 const std::string& text) {
  report ? console.out(text) : console.note(text);
  return report && !report->failed ? kExitDone : kExitFailed;
}

}  // namespace

int undo(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  const auto report = undo_task(config, invocation.quiet_frontend(), invocation.stop());
  return print_report(invocation.console, report, describe_undo(report));
}

int redo(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  const auto report = redo_task(config, invocation.quiet_frontend(), invocation.stop());
  return print_report(invocation.console, report, describe_redo(report));
}

}  // namespace tenon::cli
