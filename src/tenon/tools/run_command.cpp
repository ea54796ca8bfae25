#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/command.hpp"

namespace tenon::tools {
namespace {

using Words = std::vector<std::string>;

struct RunArgs {
  Words args;
  std::optional<Path> cwd;
  std::optional<Positive> timeout;
};

/// The words as a shell would take them, which is how people and rules read a command.
std::string as_command(const Words& words) {
  Words quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_quote);
  return join(quoted, " ");
}

std::vector<Effect> program_effects(const ToolEnvironment& env, const Words& words) {
  if (words.empty()) throw ToolError("args is empty: it starts with the program's name.");
  if (!env.commands.empty() && std::ranges::count(env.commands, words.front()) == 0) {
    throw Refusal(fmt::format("\"{}\" is not among the programs that may run: {}.",
                              abbreviate(words.front(), 80), join(env.commands, ", ")));
  }
  return {{Effect::Kind::command, as_command(words)}};
}

std::string run_program(ToolEnvironment& env, const RunArgs& args, const Context& context) {
  CommandCall call{args.args, args.cwd, args.timeout};
  std::string& program = call.argv.front();
  if (!contains(program, "/")) {
    const auto found = find_program(program, env.sandbox.environment());
    if (!found) throw tool_error("There is no program \"{}\" on PATH.", program);
    program = *found;
  }
  return run_command_call(env, call, context);
}

}  // namespace

std::optional<Tool> run_command(ToolEnvironment& env) {
  using Args = RunArgs;
  std::string description = "Run a program with arguments, with no shell.";
  if (!env.commands.empty()) {
    description += fmt::format(" Only: {}.", join(env.commands, ", "));
  }
  Tool tool = make_tool(
      "run_command", description,
      {affects("args", &Args::args, "The program, then each argument",
               [&](const Words& words) { return program_effects(env, words); }),
       reads("cwd", &Args::cwd), arg("timeout", &Args::timeout, "Seconds, default 120")},
      [&](const Args& args, Context& context) { return run_program(env, args, context); },
      [&](const Args& args) { return command_preview(env, as_command(args.args), args.cwd); });
  tool.spec.guided.is_shown = !env.commands.empty();
  return with_command_checks(std::move(tool));
}

}  // namespace tenon::tools
