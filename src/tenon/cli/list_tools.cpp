#include <fmt/format.h>

#include "tenon/app/direct_tools.hpp"
#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int list_tools(Invocation& invocation) {
  if (!invocation.arguments.operands.empty()) return new_tool(invocation);
  const Configuration config = invocation.configure(Load::everything);
  const DirectTools tools(config, invocation.quiet_frontend(), invocation.stop());
  Json listing = Json::array();
  std::string text;
  for (const Tool& tool : tools.registry().tools()) {
    listing.push_back({{"name", tool.spec.name},
                       {"description", tool.spec.description},
                       {"parameters", tool.spec.parameters},
                       {"source", tool.source}});
    text += fmt::format("{}\n    {}\n", signature(tool.spec), tool.spec.description);
  }
  config.settings.json ? invocation.console.out_json(listing) : invocation.console.out(text);
  return kExitDone;
}

}  // namespace tenon::cli
