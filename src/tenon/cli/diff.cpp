#include "tenon/cli/invocation.hpp"
#include "tenon/cli/reports.hpp"

namespace tenon::cli {

int diff(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  Console& console = invocation.console;
  const auto print = [&](std::string_view text) { console.out(text); };
  console.note(
      diff_caption(diff_task(config, invocation.quiet_frontend(), print, invocation.stop())));
  return kExitDone;
}

}  // namespace tenon::cli
