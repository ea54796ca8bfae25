#include "tenon/app/direct_tools.hpp"
#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int call(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::everything);
  const Settings& settings = config.settings;
  ToolCall call{"call_1", invocation.operand(0), invocation.operand(1)};
  if (call.arguments == "-") {
    call.arguments = read_standard_input(invocation.console, invocation.stop());
  }
  DirectTools tools(config, invocation.frontend_for_calls(settings.json || settings.trace),
                    invocation.stop(), call.name);
  const ToolResult result = tools.call(call, invocation.stop());
  if (!settings.json) {
    invocation.console.out(result.content + (result.content.ends_with('\n') ? "" : "\n"));
  }
  if (result.outcome == Outcome::cancelled) return kExitInterrupted;
  return result.outcome == Outcome::executed ? kExitDone : kExitFailed;
}

}  // namespace tenon::cli
