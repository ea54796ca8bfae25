#include "tenon/tools/support/job_commands.hpp"

#include <algorithm>
#include <charconv>

#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/notices.hpp"

namespace tenon {
namespace {

/// Returns the numbers in `kill [-SIGNAL] %N...`, or none for any other command.
std::vector<int> jobs_to_stop(const ShellWords& words) {
  std::vector<int> numbers;
  if (words.front() != "kill") return numbers;
  for (const std::string_view word : std::span(words).subspan(1)) {
    if (word.starts_with('-') &&
        std::ranges::count(std::array{"-0", "-l", "-HUP", "-STOP"}, word) == 0)
      continue;
    if (!word.starts_with('%') ||
        std::from_chars(word.begin() + 1, word.end(), numbers.emplace_back()).ptr != word.end())
      return {};
  }
  return numbers;
}

bool is_job_command(const ShellWords& words) {
  return words.front() == "jobs" || !jobs_to_stop(words).empty();
}

/// That a job was stopped is news, which comes with the result.
std::string run_job_commands(Jobs& jobs, const std::vector<ShellWords>& parts) {
  std::string text;
  for (const ShellWords& words : parts) {
    for (const int number : jobs_to_stop(words)) jobs.stop(number, "by the agent");
    if (words.front() != "jobs") continue;
    for (const JobStatus& job : jobs.list()) text += job.describe() + "\n";
    if (jobs.list().empty()) text += "There are no jobs.\n";
  }
  return text;
}

}  // namespace

std::string start_job(ToolEnvironment& env, const CommandCall& call, const Context& context) {
  const ConfinedCommand command = confined(env, call, context);
  SavedOutputs::File log = env.outputs.create();
  const int number = env.sandbox.start_job(command, {log.path, std::move(log.fd)}, context.stop);
  std::string text = fmt::format("Job {} has started. Its log is {}\n", number, log.path.string());
  for (const std::string& port : targets_of(call.needs, Need::Kind::publish))
    text += fmt::format("The user can open http://localhost:{}/\n", port);
  add_notice(context,
             fmt::format("[The command `kill %{}` stops it, and `jobs` lists all jobs.]", number));
  return text;
}

std::string run_leading_kill(ToolEnvironment& env, const std::string& command,
                             const Context& context) {
  const std::size_t end =
      std::min({command.find_first_of(";&|\n>"), command.find(" 2>"), command.size()});
  const auto first = parse_plain_command(command.substr(0, end));
  const std::vector<int> numbers = first ? jobs_to_stop(first->front()) : std::vector<int>();
  if (numbers.empty()) return command;
  try {
    for (const int number : numbers) env.sandbox.jobs().stop(number, "by the agent");
  } catch (const ToolError& error) {
    add_notice(context, fmt::format("\n[{}]", error.what()));
    return "false " + command.substr(end);
  }
  return "true " + command.substr(end);
}

Tool with_job_commands(ToolEnvironment& env, Tool tool) {
  tool.prepare = [&env, prepare = std::move(tool.prepare)](const Json& arguments) {
    Action action = prepare(arguments);
    const auto parts = parse_plain_command(string_member(arguments, "command"));
    if (!parts || !std::ranges::all_of(*parts, is_job_command)) return action;
    action.effects.clear();
    action.kind = ActionKind::command;
    action.run = [&env, parts](Context&) { return run_job_commands(env.sandbox.jobs(), *parts); };
    return action;
  };
  return tool;
}

}  // namespace tenon
