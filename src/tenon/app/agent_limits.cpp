#include "tenon/app/agent_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/tools/claude/tool_names.hpp"

namespace tenon {
namespace {

/// The entries of a field that are about this tool.
std::vector<std::string> entries_about(const Definition& agent, const char* field,
                                       const std::string& tool) {
  std::vector<std::string> entries = agent.content.list(field);
  std::erase_if(entries, [&](auto& entry) { return !claude::is_entry_about(entry, tool); });
  return entries;
}

/// Throws ToolError for a pattern that has no equivalent, which then ends the call.
std::vector<Rule> rules_of(const std::vector<std::string>& entries, const ToolEnvironment& env) {
  const fs::path& root = env.workspace.root();
  std::vector<Rule> rules;
  for (const std::string& entry : entries) {
    const ImportedRule rule{
        ImportedRule::Kind::ask, entry, {root / ".claude", Dialect::claude, root}};
    for (std::string& text : claude::translate_rule(rule, env.folders.home))
      rules.emplace_back(std::move(text), root.native());
  }
  return rules;
}

}  // namespace

Interceptor agent_limits_interceptor(const ToolEnvironment& env, const ModePolicy& policy) {
  return [&](const Call& call) -> AfterCall {
    const Definition* agent = call.agent.empty() ? nullptr : env.agents.find(call.agent);
    if (agent == nullptr) return {};
    const auto has_pattern = [](const std::string& entry) { return contains(entry, "("); };
    const std::vector<std::string> allowed = entries_about(*agent, "tools", call.tool);
    if (!allowed.empty() && std::ranges::all_of(allowed, has_pattern) &&
        !policy.permits(rules_of(allowed, env), call))
      throw Refusal(fmt::format("This agent may use only {}.", join(allowed, ", ")));
    for (const Rule& rule : rules_of(entries_about(*agent, "disallowedtools", call.tool), env)) {
      if (policy.covers(rule, call.tool, call.action.effects))
        throw Refusal(fmt::format("This agent's definition forbids {}.", rule.text()));
    }
    return {};
  };
}

}  // namespace tenon
