#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {

std::optional<Tool> task(ToolEnvironment& /*env*/) {
  struct Args {
    std::string prompt;
  };
  const auto delegate = [](const Args& args, Context& context) {
    if (is_blank(args.prompt)) throw ToolError("prompt is empty. Describe the whole job.");
    if (!context.delegate) {
      throw ToolError(
          "Only tenon's main agent can start a sub-agent. Do the job with other tools.");
    }
    return context.delegate(args.prompt);
  };
  Tool tool = make_tool(
      "task", "Hand a large, separate job to a sub-agent with your tools, and get only its answer.",
      {arg("prompt", &Args::prompt, "The whole job: it sees nothing of this conversation")},
      delegate);
  tool.spec.organises = true;
  return tool;
}

}  // namespace tenon::tools
