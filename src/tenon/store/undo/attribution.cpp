#include "tenon/store/undo/attribution.hpp"

#include <algorithm>

namespace tenon {
namespace {

bool has_word(std::string_view command, std::string_view word) {
  const auto continues = [&](std::size_t at) {
    const auto c = static_cast<unsigned char>(at < command.size() ? command[at] : ' ');
    return std::isalnum(c) != 0 || c >= 0x80U || c == '_' || c == '-' || c == '.';
  };
  for (auto at = command.find(word); at != std::string_view::npos;
       at = command.find(word, at + 1)) {
    if (!continues(at - 1) && !continues(at + word.size())) return true;
  }
  return false;
}

}  // namespace

Authorship attribute(const InsidePath& path, const std::vector<OpenAction>& actions) {
  std::map<std::int64_t, bool> writers;  // By task: whether its command names the path.
  std::map<std::int64_t, bool> commands;
  for (const OpenAction& action : actions) {
    if (path.is_within(action.scope))
      (action.scope.text == "." ? commands : writers)[action.task] |=
          has_word(action.command, path.name());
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
