// `undo`, `redo` and `diff`.
#include "tenon/app/recordings.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/reports.hpp"

namespace tenon::cli {
namespace {

std::shared_ptr<UndoHistory> history_of(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  return open_undo_history(config, invocation.quiet_frontend());
}

int print_report(Console& console, const std::optional<UndoReport>& report,
                 const std::string& text) {
  report ? console.out(text) : console.note(text);
  return report && !report->failed ? kExitDone : kExitFailed;
}

}  // namespace

int undo(Invocation& invocation) {
  const auto report = history_of(invocation)->undo(invocation.stop());
  return print_report(invocation.console, report, describe_undo(report));
}

int redo(Invocation& invocation) {
  const auto report = history_of(invocation)->redo(invocation.stop());
  return print_report(invocation.console, report, describe_redo(report));
}

int diff(Invocation& invocation) {
  const auto print = [&](std::string_view text) { invocation.console.out(text); };
  invocation.console.note(diff_caption(history_of(invocation)->diff(print, invocation.stop())));
  return kExitDone;
}

}  // namespace tenon::cli
