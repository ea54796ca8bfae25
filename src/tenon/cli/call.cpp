#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int call(Invocation& invocation) {
  const Settings settings = invocation.settings();
  ToolCall call{"call_1", invocation.operand(0), invocation.operand(1)};
  if (call.arguments == "-") {
    call.arguments = read_standard_input(invocation.console, invocation.stop());
  }
  const Frontend frontend = invocation.frontend();
  ToolRuntime workbench(settings, frontend);
  workbench.recover();
  workbench.load_tools(settings, invocation.stop(), call.name);

  const EventSink emit = [&](const Event& event) {
    const bool is_notice = std::holds_alternative<NoticeEvent>(event);
    if (settings.json || settings.trace || is_notice) frontend.emit(event);
  };
  const ToolResult result =
      workbench.call_alone(call, context_without_model(settings, emit, invocation.stop()));
  if (!settings.json) {
    invocation.console.out(result.content + (result.content.ends_with('\n') ? "" : "\n"));
  }
  if (result.outcome == Outcome::cancelled) return kExitInterrupted;
  return result.outcome == Outcome::executed ? kExitDone : kExitFailed;
}

}  // namespace tenon::cli
