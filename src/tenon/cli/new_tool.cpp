#include "tenon/app/new_tool.hpp"

#include <fmt/format.h>

#include "tenon/app/direct_tools.hpp"
#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int new_tool(Invocation& invocation) {
  if (invocation.operand(0) != "new" || invocation.operand(1).empty()) {
    throw Error(ErrorKind::config, "Write `tenon tools` to list them, or `tenon tools new NAME`.");
  }
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  const DirectTools tools(config, invocation.quiet_frontend(), invocation.stop());
  const fs::path file = write_new_tool(config, tools.registry(), invocation.operand(1));
  invocation.console.out(fmt::format(
      "Wrote {}. Try it:\n  tenon call {} '{{\"path\": \"README.md\"}}'\n"
      "After each change to it, run `tenon trust`, or pass --trust.\n",
      file.lexically_relative(config.settings.workspace).string(), file.stem().string()));
  return kExitDone;
}

}  // namespace tenon::cli
