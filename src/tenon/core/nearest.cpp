#include "tenon/core/nearest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::u32string folded_characters(std::string_view name) {
  constexpr std::size_t kLongestName = 256;
  const std::string folded = fold_case(make_valid_utf8(head_bytes(name, kLongestName)));
  std::u32string characters;
  for (std::string_view rest = folded; !rest.empty();
       rest.remove_prefix(first_character(rest).size)) {
    characters += first_character(rest).code;
  }
  return characters;
}

/// The length of their longest common subsequence.
std::size_t common_characters(const std::u32string& first, const std::u32string& second) {
  std::vector<std::size_t> row(second.size() + 1);
  for (const char32_t character : first) {
    std::size_t diagonal = 0;
    for (std::size_t i = 0; i < second.size(); ++i) {
      const std::size_t best = character == second[i] ? diagonal + 1 : std::max(row[i], row[i + 1]);
      diagonal = std::exchange(row[i + 1], best);
    }
  }
  return row.back();
}

}  // namespace

double name_similarity(std::string_view first, std::string_view second) {
  const std::u32string ours = folded_characters(first);
  const std::u32string theirs = folded_characters(second);
  if (ours.empty() || theirs.empty()) return 0;
  const double shared = 2.0 * static_cast<double>(common_characters(ours, theirs)) /
                        static_cast<double>(ours.size() + theirs.size());
  const bool is_part =
      std::min(ours.size(), theirs.size()) > 2 &&
      (ours.find(theirs) != std::string::npos || theirs.find(ours) != std::string::npos);
  return is_part ? (1 + shared) / 2 : shared;
}

std::string nearest_name(std::string_view wrong, const std::vector<std::string>& names) {
  std::string nearest;
  double best = 0.5;
  for (const std::string& name : names) {
    const double similarity = name_similarity(wrong, name);
    if (similarity <= best) continue;
    best = similarity;
    nearest = name;
  }
  return nearest;
}

std::string did_you_mean(std::string_view wrong, const std::vector<std::string>& names) {
  const std::string nearest = nearest_name(wrong, names);
  return nearest.empty() ? "" : fmt::format(" Did you mean \"{}\"?", nearest);
}

}  // namespace tenon
