#include <fmt/format.h>

#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int list_tools(Invocation& invocation) {
  if (!invocation.arguments.operands.empty()) return new_tool(invocation);
  const Settings settings = invocation.settings();
  const Frontend frontend = invocation.quiet_frontend();
  ToolRuntime workbench(settings, frontend);
  workbench.load_tools(settings, invocation.stop());
  Json listing = Json::array();
  std::string text;
  for (const Tool& tool : workbench.registry().tools()) {
    listing.push_back({{"name", tool.spec.name},
                       {"description", tool.spec.description},
                       {"parameters", tool.spec.parameters},
                       {"source", tool.source}});
    text += fmt::format("{}\n    {}\n", signature(tool.spec), tool.spec.description);
  }
  invocation.console.out(settings.json ? to_text(listing) + "\n" : text);
  return kExitDone;
}

}  // namespace tenon::cli
