#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/claude/tool_names.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

constexpr const char* kExplorer = "explore";
constexpr std::array kAgentAliases = {"subagent_type", "agent_type"};

/// An entry such as `Bash(git *)` counts as its tool. An interceptor checks its pattern.
bool is_among_tools(const std::vector<std::string>& entries, const std::string& tool) {
  return std::ranges::any_of(entries,
                             [&](auto& entry) { return claude::is_entry_about(entry, tool); });
}

SubAgentJob defined_job(const Definition& agent) {
  const FrontMatter& content = agent.content;
  const bool has_all = !content.has("tools") || content.text("tools").empty();
  std::vector<std::string> denied = content.list("disallowedtools");
  std::erase_if(denied, [](const std::string& entry) { return contains(entry, "("); });
  const auto may_use = [has_all, allowed = content.list("tools"), denied,
                        only_reads =
                            content.text("permissionmode") == "plan"](const ToolSpec& tool) {
    return (tool.only_reads || !only_reads) && (has_all || is_among_tools(allowed, tool.name)) &&
           !is_among_tools(denied, tool.name);
  };
  const long turns = std::strtol(content.text("maxturns").c_str(), nullptr, 10);
  return {"", agent.name, content.body(), may_use,
          static_cast<int>(std::clamp(turns, 0L, 1'000'000L))};
}

/// Returns nothing if there is no such agent.
std::optional<SubAgentJob> job_for(const Definitions& agents, const std::string& name) {
  if (const Definition* agent = agents.find(name)) return defined_job(*agent);
  if (name.empty() || name == "general-purpose") return SubAgentJob();
  if (ascii_lower(name) != kExplorer) return std::nullopt;
  return SubAgentJob{"", kExplorer,
                     "You can only read. Find what you are asked for, and answer with the facts "
                     "and their paths and lines.",
                     [](const ToolSpec& tool) { return tool.only_reads; }};
}

/// For arguments as the model wrote them, in which the aliases are not resolved yet.
std::string agent_named_in(const Json& arguments) {
  for (const char* name : {"agent", kAgentAliases[0], kAgentAliases[1]}) {
    if (arguments.contains(name)) return string_member(arguments, name);
  }
  return "";
}

std::string describe_agents(const Definitions& agents) {
  constexpr std::size_t kMaxDescription = 1024;
  std::string text =
      agents.find(kExplorer) != nullptr ? "One of:" : "explore only reads, and several run at once";
  for (const Definition& agent : agents.all)
    text += fmt::format("\n- {}: {}", agent.name,
                        abbreviate(agent.content.description(), kMaxDescription));
  return text;
}

}  // namespace

std::optional<Tool> task(ToolEnvironment& env) {
  struct Args {
    std::string prompt;
    std::optional<std::string> agent;
  };
  const auto agents = std::make_shared<const Definitions>(env.agents);
  const auto delegate = [&env, agents](const Args& args, Context& context) {
    if (is_blank(args.prompt)) throw ToolError("prompt is empty. Describe the whole job.");
    if (!context.delegate_to)
      throw ToolError(
          "Only tenon's main agent can start a sub-agent. Do the job with other tools.");
    std::optional<SubAgentJob> job = job_for(*agents, args.agent.value_or(""));
    if (!job) {
      std::vector<std::string> names = names_of(agents->all);
      names.emplace_back(kExplorer);
      throw tool_error("There is no agent \"{}\". Leave it out, or use one of: {}.",
                       abbreviate(args.agent.value_or(""), 80), join(names, ", "));
    }
    if (!env.may_use("agent", job->agent.empty() ? "general-purpose" : job->agent))
      throw Refusal("A deny rule forbids this agent.");
    job->prompt = args.prompt;
    return context.delegate_to(*job);
  };
  Tool tool = make_tool(
      "task", "Hand a large, separate job to a sub-agent with your tools, and get only its answer.",
      {arg("prompt", &Args::prompt, "The whole job: it sees nothing of this conversation"),
       arg("agent", &Args::agent, describe_agents(*agents))
           .also({kAgentAliases[0], kAgentAliases[1]})},
      delegate);
  tool.spec.organises = true;
  tool.aliases = {"agent"};
  tool.prepare = [prepare = std::move(tool.prepare)](const Json& arguments) {
    Action action = prepare(arguments);
    if (const std::string agent = string_member(arguments, "agent"); !agent.empty())
      action.title = agent + ": " + string_member(arguments, "prompt");
    return action;
  };
  tool.delegates_reading = [&env, agents](const Json& arguments) {
    const auto job = job_for(*agents, agent_named_in(arguments));
    return job && job->may_use && std::ranges::all_of(env.tools(), [&](const ToolSpec& other) {
             return other.only_reads || other.organises || !job->may_use(other);
           });
  };
  return tool;
}

}  // namespace tenon::tools
