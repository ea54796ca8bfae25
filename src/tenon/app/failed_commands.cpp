#include "tenon/app/failed_commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// A search that finds nothing ends with 1, and has not failed. With -q, or on the output of a
/// program that does more than list things, it is meant as a test.
bool only_found_nothing(const std::string& command, std::optional<int> exit_code) {
  const auto parts = parse_plain_command(command);
  if (exit_code != 1 || !parts || parts->empty() || contains(command, " -q")) return false;
  const auto only_lists = [](const ShellWords& words) {
    return contains(" grep rg cat cd env find git head ls ps sort tail ",
                    " " + words.front() + " ");
  };
  const std::string& last = parts->back().front();
  return (last == "grep" || last == "rg") && std::ranges::all_of(*parts, only_lists);
}

}  // namespace

Interceptor FailedCommands::interceptor() {
  return [this](const Call& call) -> AfterCall {
    if (call.action.kind != ActionKind::command || call.context.is_inner) return {};
    return [this, &call](const ToolResult& result) {
      const auto effect =
          std::ranges::find(call.action.effects, Effect::Kind::command, &Effect::kind);
      if (effect == call.action.effects.end() || result.outcome == Outcome::cancelled) return;
      const std::string command(trim(effect->target));
      std::erase_if(failures_, [&](const Failure& failure) { return failure.command == command; });
      if (result.outcome == Outcome::failed && !only_found_nothing(command, result.facts.exit_code))
        failures_.push_back({command, result.facts.exit_code});
    };
  };
}

std::string FailedCommands::report() const {
  if (failures_.empty()) return "";
  std::vector<std::string> items;
  items.reserve(failures_.size());
  for (const Failure& failure : failures_) {
    const std::optional<int> code = failure.exit_code;
    items.push_back(fmt::format("`{}`{}", abbreviate(replace_all(failure.command, "\n", " "), 120),
                                code ? fmt::format(" (exit code {})", *code) : ""));
  }
  std::ranges::reverse(items);
  return fmt::format("The last run of {} failed: {}.",
                     items.size() == 1 ? "this command" : "these commands", first_few(items, 5));
}

}  // namespace tenon
