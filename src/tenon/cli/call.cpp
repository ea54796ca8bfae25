#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int call(Invocation& invocation) {
  const Settings settings = invocation.settings();
  ToolCall call{"call_1", invocation.operand(0), invocation.operand(1)};
  if (call.arguments == "-") {
    call.arguments = read_standard_input(invocation.console, invocation.stop());
  }
  const Frontend frontend = invocation.frontend();
  Workbench workbench(settings, frontend);
  workbench.start(frontend.emit);

  const bool as_events = settings.json || settings.trace;
  if (as_events) frontend.emit(CallEvent{call});
  const Deadline start = Clock::now();
  const ToolResult result =
      workbench.dispatcher(settings.context_window).dispatch(call, invocation.stop());
  const auto time = duration_cast<std::chrono::milliseconds>(Clock::now() - start);
  if (as_events) frontend.emit(ResultEvent{call.name, result, time});
  if (!settings.json) {
    invocation.console.out(result.content + (result.content.ends_with('\n') ? "" : "\n"));
  }
  if (result.outcome == Outcome::cancelled) return kExitInterrupted;
  return result.outcome == Outcome::executed ? kExitDone : kExitFailed;
}

}  // namespace tenon::cli
