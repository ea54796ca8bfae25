#include "tenon/store/undo/attribution.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

bool names_file(std::string_view command, std::string_view name) {
  return has_word(command, name, [](char c) { return c == '-' || c == '.' || !is_ascii({&c, 1}); });
}

}  // namespace

Authorship attribute(const InsidePath& path, const std::vector<OpenAction>& actions) {
  std::map<std::int64_t, bool> writers;  // By task: whether its command names the path.
  std::map<std::int64_t, bool> commands;
  for (const OpenAction& action : actions) {
    if (path.is_within(action.scope))
      (action.scope.text == "." ? commands : writers)[action.task] |=
          names_file(action.command, path.name());
  }
  const std::map<std::int64_t, bool>& suspects = writers.empty() ? commands : writers;
  const auto naming = std::ranges::count_if(suspects, [](auto& task) { return task.second; });
  Authorship authorship;
  for (const auto& [task, names_it] : suspects) {
    Origin origin =
        writers.empty() || commands.contains(task) ? Origin::command : Origin::file_tool;
    if (suspects.size() > 1) origin = Origin::overlap;
    if (suspects.size() > 1 && naming == 1)
      origin = names_it ? Origin::overlap_named : Origin::overlap_other;
    authorship.tasks.emplace_back(task, origin);
  }
  return authorship;
}

}  // namespace tenon
