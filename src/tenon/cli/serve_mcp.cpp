
#include "tenon/app/direct_tools.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/mcp/server.hpp"

namespace tenon::cli {

int serve_mcp(Invocation& invocation) {
  // Standard input is the protocol's, so nobody can be asked. And `.mcp.json` may name this very
  // command, which would then start itself without end.
  const Configuration config = invocation.adopt(invocation.load(Load::without_mcp_servers, {}));
  invocation.display.style.json = false;
  DirectTools tools(config, {invocation.frontend_for_calls(config.settings.trace).emit},
                    invocation.stop());
  const auto handle = [&](const ToolCall& call, const std::stop_token& stop) {
    return tools.call(call, stop);
  };
  mcp::serve_tools(tools.registry().specs(), handle, kStandardInput, kStandardOutput,
                   invocation.stop());
  return kExitDone;
}

}  // namespace tenon::cli
