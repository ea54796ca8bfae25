#include "tenon/app/new_tool.hpp"

#include <fmt/format.h>

#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int new_tool(Invocation& invocation) {
  if (invocation.operand(0) != "new" || invocation.operand(1).empty()) {
    throw Error(ErrorKind::config, "Write `tenon tools` to list them, or `tenon tools new NAME`.");
  }
  invocation.arguments.sources.reads_servers = false;
  const Settings settings = invocation.settings();
  ToolRuntime workbench(settings, invocation.quiet_frontend());
  workbench.load_tools(settings, invocation.stop());
  const fs::path file = write_new_tool(settings, workbench.registry(), invocation.operand(1));
  invocation.console.out(
      fmt::format("Wrote {}. Try it:\n  tenon call {} '{{\"path\": \"README.md\"}}'\n"
                  "After each change to it, run `tenon trust`, or pass --trust.\n",
                  file.lexically_relative(settings.workspace).string(), file.stem().string()));
  return kExitDone;
}

}  // namespace tenon::cli
