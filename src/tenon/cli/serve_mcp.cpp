#include <unistd.h>

#include "tenon/cli/invocation.hpp"
#include "tenon/mcp/server.hpp"

namespace tenon::cli {

int serve_mcp(Invocation& invocation) {
  // Standard input is the protocol's, so nobody can be asked. And `.mcp.json` may name this very
  // command, which would then start itself without end.
  invocation.arguments.sources.reads_servers = false;
  const Settings settings = invocation.load({});
  invocation.adopt(settings);
  const Frontend frontend{invocation.quiet_frontend().emit};
  const EventSink emit = [&](const Event& event) {
    if (settings.trace || std::holds_alternative<NoticeEvent>(event)) frontend.emit(event);
  };
  ToolRuntime workbench(settings, frontend);
  workbench.recover();
  workbench.load_tools(settings, invocation.stop());
  const auto handle = [&](const ToolCall& call, const std::stop_token& stop) {
    return workbench.call_alone(call, context_without_model(settings, emit, stop));
  };
  mcp::serve_tools(workbench.registry().specs(), handle, STDIN_FILENO, STDOUT_FILENO,
                   invocation.stop());
  return kExitDone;
}

}  // namespace tenon::cli
