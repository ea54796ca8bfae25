// The subcommands that use tools without a model.
#include <fmt/format.h>

#include "tenon/app/call_client.hpp"
#include "tenon/app/direct_tools.hpp"
#include "tenon/app/new_tool.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/mcp/server.hpp"

namespace tenon::cli {
namespace {

Invocation& without_model(Invocation& invocation) {
  invocation.arguments.sources.keys = ConfigurationSources::Keys::none;
  return invocation;
}

}  // namespace

int list_tools(Invocation& invocation) {
  if (!invocation.arguments.operands.empty()) return new_tool(invocation);
  const Configuration config = without_model(invocation).configure(Load::everything);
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

int new_tool(Invocation& invocation) {
  if (invocation.operand(0) != "new" || invocation.operand(1).empty()) {
    throw config_error("Write `tenon tools` to list them, or `tenon tools new NAME`.");
  }
  const Configuration config = without_model(invocation).configure(Load::without_mcp_servers);
  const DirectTools tools(config, invocation.quiet_frontend(), invocation.stop());
  const fs::path file = write_new_tool(config, tools.registry(), invocation.operand(1));
  invocation.console.out(fmt::format(
      "Wrote {}. Try it:\n  tenon call {} '{{\"path\": \"README.md\"}}'\n"
      "After each change to it, run `tenon trust`, or pass --trust.\n",
      file.lexically_relative(config.settings.workspace).string(), file.stem().string()));
  return kExitDone;
}

int call(Invocation& invocation) {
  const Configuration config = without_model(invocation).configure(Load::everything);
  const Settings& settings = config.settings;
  ToolCall call{"call_1", invocation.operand(0), invocation.operand(1)};
  if (call.arguments == "-") {
    call.arguments = decode_arguments(read_standard_input(invocation.console, invocation.stop()));
  }
  DirectTools tools(config, invocation.frontend_for_calls(settings.json || settings.trace),
                    invocation.stop(), call.name);
  const ToolResult result = tools.call(call, invocation.stop(), false);
  if (!settings.json) {
    invocation.console.out(result.content + (result.content.ends_with('\n') ? "" : "\n"));
  }
  tools.end_jobs();
  if (result.outcome == Outcome::cancelled) return kExitInterrupted;
  return result.outcome == Outcome::executed ? kExitDone : kExitFailed;
}

int serve_mcp(Invocation& invocation) {
  // Standard input is the protocol's, so nobody can be asked. And `.mcp.json` may name this very
  // command, which would then start itself without end.
  const Configuration config =
      invocation.adopt(without_model(invocation).load(Load::without_mcp_servers, {}));
  invocation.display.style.json = false;
  DirectTools tools(config, {invocation.frontend_for_calls(config.settings.trace).emit},
                    invocation.stop());
  const auto handle = [&](const ToolCall& call, const std::stop_token& stop) {
    return tools.call(call, stop, true);
  };
  mcp::serve_tools(tools.registry().specs(), handle, kStandardInput, kStandardOutput,
                   invocation.stop());
  return kExitDone;
}

}  // namespace tenon::cli
