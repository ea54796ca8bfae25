#include "tenon/core/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "tenon/core/aliases.hpp"

namespace tenon {

void Registry::add(Tool tool) {
  const std::string& name = tool.spec.name;
  if (!is_valid_tool_name(name)) {
    throw std::invalid_argument(
        fmt::format("\"{}\" can't name a tool: use 1 to 64 letters, digits, _ and -.", name));
  }
  if (find(name) != nullptr && !is_taken(name))
    keep_only([&](const std::string& other) { return other != name; });
  if (!index_.emplace(name, tools_.size()).second) {
    throw std::invalid_argument(fmt::format("There is already a tool named \"{}\".", name));
  }
  specs_.push_back(tool.spec);
  tools_.push_back(std::move(tool));
}

void Registry::keep_only(const std::function<bool(const std::string& name)>& is_wanted) {
  Registry kept;
  for (Tool& tool : tools_) {
    if (is_wanted(tool.spec.name)) kept.add(std::move(tool));
  }
  *this = std::move(kept);
}

const Tool* Registry::find(std::string_view name) const {
  const auto found = index_.find(name);
  return found == index_.end() ? nullptr : &tools_[found->second];
}

const Tool* Registry::resolve(std::string_view name) const {
  if (const Tool* exact = find(name)) return exact;
  const auto answers = [&](const Tool& tool) { return answers_to(tool, name); };
  return std::ranges::count_if(tools_, answers) == 1 ? &*std::ranges::find_if(tools_, answers)
                                                     : nullptr;
}

}  // namespace tenon
