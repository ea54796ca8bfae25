#include "tenon/tools/support/lost_lines.hpp"

#include <algorithm>
#include <unordered_map>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/placeholder.hpp"

namespace tenon {
namespace {

using LineCounts = std::unordered_map<std::string_view, std::size_t>;

LineCounts count_lines(std::string_view text) {
  LineCounts counts;
  for (const std::string_view line : split_lines(text)) ++counts[trim(line)];
  return counts;
}

}  // namespace

LostLines lost_lines(std::string_view before, std::string_view after, std::span<const Span> seen) {
  LineCounts kept = count_lines(after);
  LostLines lost;
  std::size_t number = 0;
  std::size_t start = 0;
  for (const std::string_view line : split_lines(before)) {
    ++number;
    const std::size_t end = start + line.size() - (line.ends_with('\n') ? 1 : 0);
    while (!seen.empty() && seen.front().end < end) seen = seen.subspan(1);
    const bool was_seen = !seen.empty() && seen.front().start <= start;
    start += line.size();
    if (const auto found = kept.find(trim(line)); found != kept.end() && found->second > 0) {
      --found->second;
    } else if (!was_seen && !trim(line).empty() && lost.count++ == 0) {
      lost.first = number;
      lost.first_text = trim(line);
    }
  }
  return lost;
}

std::string_view find_placeholder(std::string_view before, std::string_view after) {
  constexpr std::size_t kFewestMissing = 3;
  const std::vector<std::string_view> lines = split_lines(after);
  if (lines.size() > split_lines(before).size() || lost_lines(before, after).count < kFewestMissing)
    return "";
  const LineCounts old = count_lines(before);
  for (const std::string_view line : lines) {
    if (!old.contains(trim(line)) && is_placeholder(trim(line))) return trim(line);
  }
  return "";
}

void refuse_placeholder(std::string_view before, std::string_view after, std::string_view advice) {
  const std::string_view placeholder = find_placeholder(before, after);
  if (placeholder.empty()) return;
  throw tool_error(
      "The line \"{}\" seems to stand for text that you left out. It would be written as it is, "
      "and {} would be lost. Nothing was changed. {} If you do mean to remove them, leave out that "
      "line.",
      placeholder, count_of(lost_lines(before, after).count, "line"), advice);
}

}  // namespace tenon
