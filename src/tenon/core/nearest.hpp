// Suggestions for a misspelt name. Pure.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// From 0 for names with nothing in common to 1 for those that differ only in letter case.
double name_similarity(std::string_view first, std::string_view second);

/// The most similar of `names`, or "" if none is close.
std::string nearest_name(std::string_view wrong, const std::vector<std::string>& names);

/// ` Did you mean "NAME"?`, or "".
std::string did_you_mean(std::string_view wrong, const std::vector<std::string>& names);

/// The `name` of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace tenon
