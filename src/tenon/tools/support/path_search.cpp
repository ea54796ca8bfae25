#include "tenon/tools/support/path_search.hpp"

#include <algorithm>
#include <set>

#include "tenon/core/text.hpp"
#include "tenon/tools/support/ripgrep.hpp"

namespace tenon {

std::vector<std::string> paths_containing(ToolEnvironment& env, const std::string& part,
                                          const MayShow& may_show) {
  constexpr std::size_t kMaxFound = 40;
  const Deadline deadline = Clock::now() + std::chrono::seconds(1);
  const std::string wanted = fold_case(visible_form(part));
  std::set<std::tuple<bool, bool, std::size_t, std::string>> best;
  const auto consider = [&](std::string_view path, std::string_view) {
    const std::string folded = fold_case(visible_form(path));
    const std::string_view name = std::string_view(folded).substr(folded.rfind('/') + 1);
    if (contains(folded, wanted) && !contains(path, "\n"))
      best.emplace(!name.starts_with(wanted) && !folded.starts_with(wanted),
                   !contains(name, wanted), path.size(), path);
    if (best.size() > kMaxFound) best.erase(std::prev(best.end()));
    return Clock::now() < deadline;
  };
  Context context;
  context.may_show = may_show;
  try {
    run_ripgrep(env, {"."}, context, consider);
  } catch (const std::runtime_error&) {  // There is just nothing to offer.
  }
  std::vector<std::string> paths;
  paths.reserve(best.size());
  for (const auto& one : best) paths.push_back(std::get<std::string>(one));
  return paths;
}

}  // namespace tenon
