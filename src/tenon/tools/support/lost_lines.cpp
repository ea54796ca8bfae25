#include "tenon/tools/support/lost_lines.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using LineCounts = std::unordered_map<std::string_view, std::size_t>;

LineCounts count_lines(std::string_view text) {
  LineCounts counts;
  for (const std::string_view line : split_lines(text)) ++counts[trim(line)];
  return counts;
}

/// `phrases` has `|` between them.
bool has_any_of(std::string_view text, std::string_view phrases) {
  return std::ranges::any_of(split(phrases, '|'),
                             [&](auto phrase) { return contains(text, phrase); });
}

/// The text of a comment or of a remark in brackets, or "" for a line of code or prose.
std::string_view remark_in(std::string_view line) {
  for (const std::string_view mark :
       {"#", "//",     "/*",   "*",    "<!--", "--", ";", "%", "{/*", "{#",
        "'", "\"\"\"", "rem ", "REM ", "...",  "…",  "(", "[", "（",  "【"}) {
    if (line.starts_with(mark)) return line;
  }
  for (const std::string_view mark : {" // ", " # ", " /* ", "<!--"}) {
    if (contains(line, mark)) return line.substr(line.find(mark));
  }
  return "";
}

/// In lower case, with one space before and after each.
std::string spaced_words(std::string_view text) {
  std::string words = " ";
  for (const char c : ascii_lower(text) + " ") {
    if (c >= 'a' && c <= 'z')
      words += c;
    else if (!words.ends_with(' '))
      words += ' ';
  }
  return words;
}

bool is_english_placeholder(std::string_view remark, bool has_ellipsis) {
  constexpr std::ptrdiff_t kMaxWords = 14;
  const std::string words = spaced_words(remark);
  const std::ptrdiff_t count = std::ranges::count(words, ' ') - 1;
  const bool names_text =
      has_any_of(words,
                 " code | file | lines | function| method| content| import| class| test| "
                 "implementation | section| config| logic "
                 "| style| entries | settings | module | script | document | routes | handlers | "
                 "definitions | component| helpers | rules ");
  const bool says_rest = has_any_of(words, " rest | remainder | everything else | all else ") &&
                         (names_text || !contains(words, " of "));
  const bool says_others =
      names_text &&
      has_any_of(words,
                 " remaining | existing | other | previous | original | more | above | below ");
  const bool says_kept =
      has_any_of(words,
                 " unchanged | omitted | as before | the same | same as | as is | unmodified | "
                 "untouched | no change| not changed | truncated | elided | snip");
  const bool says_here =
      has_any_of(words, " here | keep | kept | remain | remains | stays | same ");
  if (count > kMaxWords || !contains(remark, " ")) return false;  // Such as `...rest`.
  return contains(words, " for brevity ") ||
         (says_kept && (has_ellipsis || count <= (names_text ? 4 : 3))) ||
         ((says_rest || says_others) &&
          (says_kept || has_ellipsis || (count <= 6 && (says_here || (says_rest && names_text)))));
}

bool is_chinese_placeholder(std::string_view remark, bool has_ellipsis) {
  constexpr std::size_t kShortRemarkBytes = 32;
  const bool says_rest = has_any_of(remark,
                                    "其余|其餘|其他|其它|剩余|剩下|余下|原有|现有|原来|之前|以下|"
                                    "以上|下面|上面|后面|前面|后续|此处|这里|中间");
  const bool names_text =
      has_any_of(remark, "代码|代碼|内容|內容|部分|函数|方法|逻辑|实现|配置|样式|文件");
  const bool says_kept = has_any_of(remark,
                                    "不变|不變|省略|同上|原样|原樣|照旧|未改|未修改|不动|无需修改|"
                                    "无改动|相同|一样|从略|（略）|(略)|分略|码略|容略");
  const bool is_short = remark.size() <= kShortRemarkBytes;
  return says_kept ? has_ellipsis || (says_rest && (names_text || is_short)) ||
                         (is_short && (names_text || remark.size() <= kShortRemarkBytes / 2))
                   : says_rest && names_text && has_ellipsis;
}

bool is_placeholder(std::string_view line) {
  constexpr std::size_t kLongest = 160;
  if (line.size() > kLongest) return false;
  const std::string_view remark = remark_in(line);
  const bool has_ellipsis = has_any_of(remark, "...|…|。。。");
  // Alone on a line, an ellipsis is code in Python and in YAML.
  const bool is_only_dots = has_ellipsis && remark != "..." && remark.size() == line.size() &&
                            remark.find_first_not_of("#/*<!->{};%. …") == std::string_view::npos;
  return is_only_dots || is_english_placeholder(remark, has_ellipsis) ||
         is_chinese_placeholder(remark, has_ellipsis);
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
  if (lines.size() + kFewestMissing > split_lines(before).size()) return "";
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
