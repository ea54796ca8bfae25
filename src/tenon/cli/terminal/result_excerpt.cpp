#include "tenon/cli/terminal/result_excerpt.hpp"

#include <algorithm>
#include <set>

#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t kLastLines = 3;

bool looks_like_error(std::string_view line) {
  constexpr std::string_view kSigns =
      "error:|error[|error ts|err!|fatal|failed|fail:|failure|exception|panic|assertion|not "
      "found|no "
      "such|"
      "denied|undefined|cannot|not ok |错误|失败|异常";
  const std::string lower = ascii_lower(head_bytes(line, 400));
  return !contains(lower, " passed") && !lower.ends_with("ok") && !line.starts_with("===") &&
         (line.starts_with("E  ") || trim(lower).starts_with("error") ||
          std::ranges::any_of(split(kSigns, '|'),
                              [&](std::string_view sign) { return contains(lower, sign); }));
}

/// Test runners pad their headings to 80 columns.
std::string without_padding(std::string_view line) {
  std::string text(head_bytes(line, 2000));
  for (const char mark : {'=', '_', '-'}) {
    for (const std::string run(4, mark); contains(text, run);)
      text = replace_all(std::move(text), run, run.substr(1));
  }
  return text;
}

/// The first error is often the cause of the others, and the last the summary.
std::set<std::size_t> telling_lines(const std::vector<std::string_view>& lines) {
  constexpr std::size_t kAtEachEnd = 2;
  std::vector<std::size_t> found;
  for (std::size_t i = 1; i + kLastLines < lines.size(); ++i) {
    if (looks_like_error(lines[i])) found.push_back(i);
  }
  if (found.size() > 2 * kAtEachEnd)
    found.erase(found.begin() + kAtEachEnd, found.end() - kAtEachEnd);
  found.push_back(0);
  return {found.begin(), found.end()};
}

}  // namespace

std::vector<std::string> excerpt_of(const ToolResult& result) {
  const bool has_failed = result.outcome != Outcome::executed;
  std::string_view content = result.without_instructions();
  std::vector<std::string> notices;
  for (std::size_t i = result.parts.size(); i > 0; --i) {
    const ResultPart& part = result.parts[i - 1];
    if (part.kind != ResultPart::Kind::notice || !content.ends_with(part.data)) continue;
    content.remove_suffix(part.data.size());
    if (has_failed && !is_blank(part.data)) notices.emplace(notices.begin(), trim(part.data));
  }
  std::vector<std::string_view> lines = split(content, '\n');
  std::erase_if(lines, [](std::string_view line) {
    return line.find_first_not_of(" \t\r-=_~^*") == std::string_view::npos;
  });
  std::set<std::size_t> kept =
      has_failed && !lines.empty() ? telling_lines(lines) : std::set<std::size_t>();
  for (std::size_t i = lines.size() - std::min(lines.size(), kLastLines); i < lines.size(); ++i)
    kept.insert(i);
  std::vector<std::string> excerpt;
  std::size_t next = 0;
  for (const std::size_t index : kept) {
    if (has_failed && index > next)
      excerpt.push_back(index == next + 1 ? without_padding(lines[next]) : "…");
    excerpt.push_back(without_padding(lines[index]));
    next = index + 1;
  }
  excerpt.insert(excerpt.end(), notices.begin(), notices.end());
  return excerpt;
}

}  // namespace tenon::cli
