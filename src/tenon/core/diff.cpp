#include "tenon/core/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <dtl/dtl.hpp>
#include <span>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using Lines = std::vector<std::string_view>;

void add_marked(std::vector<DiffPiece>& script, char mark,
                std::span<const std::string_view> lines) {
  for (const std::string_view line : lines) script.push_back({mark, line});
}

void add_changes(std::vector<DiffPiece>& script, const Lines& before, const Lines& after) {
  constexpr std::size_t kMaxCompared = 20'000;  // The comparison is quadratic at worst.
  if (before.empty() || after.empty() || before.size() + after.size() > kMaxCompared) {
    add_marked(script, '-', before);
    add_marked(script, '+', after);
    return;
  }
  dtl::Diff<std::string_view> comparison(before, after);
  comparison.compose();
  const auto start = std::ssize(script);
  for (const auto& [line, info] : comparison.getSes().getSequence()) {
    const char changed = info.type == dtl::SES_ADD ? '+' : '-';
    script.push_back({info.type == dtl::SES_COMMON ? ' ' : changed, line});
  }
  for (auto run = script.begin() + start; run != script.end();) {  // Removals come first.
    const auto end = std::find_if(run, script.end(), [](auto& line) { return line.mark == ' '; });
    std::stable_partition(run, end, [](auto& line) { return line.mark == '-'; });
    run = end == script.end() ? end : end + 1;
  }
}

/// The end of the hunk whose first change is at `first`.
std::size_t hunk_end(const std::vector<DiffPiece>& script, std::size_t first, std::size_t context) {
  std::size_t last = first;
  for (std::size_t i = first; i < script.size() && i - last <= 2 * context + 1; ++i) {
    if (script[i].mark != ' ') last = i;
  }
  return std::min(script.size(), last + context + 1);
}

class HunkWriter {
 public:
  explicit HunkWriter(std::size_t max_lines) : max_lines_(max_lines) {}

  void skip(std::size_t common_lines) {
    old_line_ += common_lines;
    new_line_ += common_lines;
  }

  void write(std::span<const DiffPiece> hunk) {
    const auto without = [&](char mark) {
      return hunk.size() -
             static_cast<std::size_t>(std::ranges::count(hunk, mark, &DiffPiece::mark));
    };
    const std::string old_range = advance(old_line_, without('+'));
    const std::string new_range = advance(new_line_, without('-'));
    if (lines_ < max_lines_) text_ += fmt::format("@@ -{} +{} @@\n", old_range, new_range);
    for (const DiffPiece& line : hunk) {
      if (++lines_ > max_lines_) continue;
      text_ += fmt::format("{}{}", line.mark, line.text);
      if (!line.text.ends_with('\n')) text_ += "\n\\ No newline at end of file\n";
    }
  }

  std::string finish() const {
    if (lines_ <= max_lines_) return text_;
    return fmt::format("{}[{} not shown]\n", text_, count_of(lines_ - max_lines_, "more line"));
  }

 private:
  static std::string advance(std::size_t& line, std::size_t count) {
    std::string range = fmt::format("{},{}", count == 0 ? line : line + 1, count);
    line += count;
    return range;
  }

  std::size_t max_lines_;
  std::size_t lines_ = 0;
  std::size_t old_line_ = 0;
  std::size_t new_line_ = 0;
  std::string text_;
};

}  // namespace

std::vector<DiffPiece> edit_script(const Lines& before, const Lines& after) {
  const auto [old_start, new_start] = std::ranges::mismatch(before, after);
  const auto [old_end, new_end] = std::mismatch(before.rbegin(), std::reverse_iterator(old_start),
                                                after.rbegin(), std::reverse_iterator(new_start));
  std::vector<DiffPiece> script;
  add_marked(script, ' ', {before.begin(), old_start});
  add_changes(script, {old_start, old_end.base()}, {new_start, new_end.base()});
  add_marked(script, ' ', {old_end.base(), before.end()});
  return script;
}

std::string diff_hunks(std::string_view before, std::string_view after, std::size_t max_lines,
                       std::size_t context_lines) {
  const std::vector<DiffPiece> script = edit_script(split_lines(before), split_lines(after));
  HunkWriter writer(max_lines);
  std::size_t written = 0;
  for (std::size_t i = 0; i < script.size(); ++i) {
    if (i < written || script[i].mark == ' ') continue;
    const std::size_t start = i - std::min(context_lines, i - written);
    writer.skip(start - written);
    written = hunk_end(script, i, context_lines);
    writer.write(std::span(script).subspan(start, written - start));
  }
  return writer.finish();
}

}  // namespace tenon
