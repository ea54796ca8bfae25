#include <algorithm>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/command.hpp"
#include "tenon/tools/support/job_commands.hpp"
#include "tenon/tools/support/need_argument.hpp"

namespace tenon::tools {
namespace {

using Needs = std::optional<std::vector<std::string>>;

struct BashArgs {
  std::string command;
  std::optional<Positive> timeout;
  std::optional<Path> cwd;
  Needs needs;
  std::optional<bool> background;
};

std::vector<Need> checked_needs(const ToolEnvironment& env, const Needs& names) {
  return parse_needs(names.value_or(std::vector<std::string>()), env.areas);
}

std::vector<Effect> need_effects(const ToolEnvironment& env, const Needs& names) {
  std::vector<Effect> effects;
  for (const Need& need : checked_needs(env, names))
    effects.push_back({Effect::Kind::need, need.name()});
  return effects;
}

std::string run_shell(ToolEnvironment& env, const BashArgs& args, const Context& context) {
  const CommandCall call{shell_argv(env, run_leading_kill(env, args.command, context)), args.cwd,
                         args.timeout, checked_needs(env, args.needs), true};
  return args.background.value_or(false) ? start_job(env, call, context)
                                         : run_command_call(env, call, context);
}

void join_command_words(Json& arguments) {
  const Json& list = array_member(arguments, "command");
  std::vector<std::string> words;
  for (const Json& word : list) {
    if (word.is_string()) words.push_back(word);
  }
  if (words.size() < 2 || words.size() != list.size()) return;
  const bool runs_script =
      words.size() == 3 && words[0] == "bash" && (words[1] == "-c" || words[1] == "-lc");
  if (!runs_script) std::ranges::transform(words, words.begin(), shell_quote);
  arguments["command"] = runs_script ? words.back() : join(words, " ");
}

}  // namespace

std::optional<Tool> bash(ToolEnvironment& env) {
  if (!env.commands.empty()) return std::nullopt;
  using Args = BashArgs;
  const std::string brief =
      "Run a shell command in the workspace, with no terminal and no input. Its sandbox has no "
      "network, and .git is read-only.";
  Tool tool = make_tool(
      "bash",
      brief +
          " Each call is a new shell: files and jobs last between calls, but cd, variables and an "
          "activated environment do not.",
      {runs("command", &Args::command).also({"cmd", "script"}),
       arg("timeout", &Args::timeout, "Seconds, default 120").also({"timeout_seconds"}),
       reads("cwd", &Args::cwd).also({"workdir", "directory", "working_directory"}),
       affects("needs", &Args::needs,
               "Extra rights for this command alone, which the user is asked for: git (to commit), "
               "network:HOST, port:N (a local service), publish:N (for the user's browser), "
               "secrets (the real .env), read:/PATH, /PATH (to write), network",
               [&](const Needs& needs) { return need_effects(env, needs); }),
       arg("background", &Args::background, "Keep it running as a job, such as a server")
           .also({"run_in_background", "is_background"})},
      [&](const Args& args, Context& context) { return run_shell(env, args, context); },
      [&](const Args& args) {
        return command_preview(env, args.command, args.cwd) +
               (args.background.value_or(false) ? "(in the background)\n" : "");
      });
  tool.aliases = {"shell", "exec_command", "execute_command", "run_shell_command",
                  "run_terminal_cmd"};
  tool.adapt_arguments = join_command_words;
  tool.brief.description = brief;
  tool.spec.guided = {"Run a shell command."};
  return with_job_commands(env, with_command_checks(std::move(tool)));
}

}  // namespace tenon::tools
