#include "tenon/tools/support/check_tool.hpp"

#include "tenon/tools/support/command.hpp"
#include "tenon/tools/support/need_argument.hpp"

namespace tenon {
namespace {

std::vector<Need> needs_for_check(const std::vector<std::string>& rules,
                                  const ToolEnvironment& env) {
  constexpr std::string_view kStart = "needs:";
  std::vector<Need> needs;
  for (const std::string& rule : rules) {
    try {
      if (!rule.starts_with(kStart)) continue;
      for (const Need& need : parse_needs({rule.substr(kStart.size())}, env.areas)) {
        const bool is_withheld = need.kind == Need::Kind::git || need.kind == Need::Kind::path ||
                                 need.kind == Need::Kind::publish;
        if (!is_withheld && !env.sandbox.is_denied(need)) needs.push_back(need);
      }
    } catch (const ToolError&) {  // A pattern, such as port:*, names no need.
    }
  }
  return needs;
}

}  // namespace

Tool check_tool(ToolEnvironment& env, const std::string& command, std::size_t timeout_seconds,
                const std::vector<std::string>& allow_rules) {
  CommandCall call{shell_argv(env, command),
                   {},
                   Positive{timeout_seconds},
                   needs_for_check(allow_rules, env),
                   true};
  call.timeout_advice = "\n[The user can give the check longer with --check-timeout.]";
  const auto run = [&env, call](Context& context) { return run_command_call(env, call, context); };
  return {{"check", "", {{"type", "object"}}}, [run, command](const Json&) {
            return Action{{{Effect::Kind::command, command}}, [command] { return command; }, run};
          }};
}

}  // namespace tenon
