#include "tenon/tools/support/placeholder.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Each list has spaces between its words. A Chinese word comes before those that it contains.
struct Vocabulary {
  std::string_view rest;   ///< These name what is left out.
  std::string_view other;  ///< So do these, but they are common in ordinary comments too.
  std::string_view kept;
  std::string_view text;
  std::string_view filler;
};

constexpr Vocabulary kEnglishWords{
    "rest remainder remaining existing",
    "other others previous original more else above below earlier",
    "unchanged omitted same identical unmodified untouched truncated elided snip snipped brevity "
    "before "
    "keep kept remain remains stay stays here changes changed",
    "code file line lines function functions method methods content contents imports class classes "
    "tests "
    "implementation section sections config configuration logic styles entries settings module "
    "script "
    "document routes handlers definitions component components helpers rules body text jsx html "
    "css",
    "the of is are as for and all no not everything this goes go it left etc"};

constexpr Vocabulary kChineseWords{
    "其余 其餘 剩余 剩下 余下 原有 现有",
    "其他 其它 原来 之前 以下 以上 下面 上面 后面 前面 后续 此处 这里 中间",
    "不变 不變 省略 同上 同前 原样 原樣 照旧 未改动 未修改 不动 无需修改 无改动 相同 一样 保留 "
    "从略 略",
    "代码 代碼 内容 內容 部分 函数 方法 逻辑 实现 配置 样式 行",
    "保持 的 均 都 与 和 若干 一 二 两 三 几 十 百 千"};

/// How many of a line's words are of each kind.
struct WordKinds {
  std::size_t rest = 0;
  std::size_t other = 0;
  std::size_t kept = 0;
  std::size_t text = 0;
  std::size_t unknown = 0;
};

template <class Take>
WordKinds count_kinds(const Vocabulary& words, const Take& take) {
  WordKinds kinds{take(words.rest), take(words.other), take(words.kept), take(words.text)};
  take(words.filler);
  return kinds;
}

WordKinds english_kinds(std::string line) {
  line = ascii_lower(replace_all(line, "REST API", "api"));
  std::ranges::replace_if(
      line, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  std::vector<std::string_view> words = split(line, ' ');
  std::erase(words, "");
  WordKinds kinds = count_kinds(kEnglishWords, [&](std::string_view list) {
    const std::vector<std::string_view> known = split(list, ' ');
    return std::erase_if(words, [&](auto word) { return std::ranges::count(known, word) > 0; });
  });
  kinds.unknown = words.size();
  return kinds;
}

WordKinds chinese_kinds(std::string line) {
  WordKinds kinds = count_kinds(kChineseWords, [&](std::string_view list) {
    std::size_t found = 0;
    for (const std::string_view word : split(list, ' ')) {
      found += contains(line, word) ? 1U : 0U;
      line = replace_all(line, word, " ");
    }
    return found;
  });
  const auto starts_ideograph = [](unsigned char byte) { return byte >= 0xE4 && byte <= 0xE9; };
  kinds.unknown = (static_cast<std::size_t>(std::ranges::count_if(line, starts_ideograph)) + 1) / 2;
  return kinds;
}

/// "" if the line has none. `#include` and `## Title` are not comments.
std::string_view comment_in(std::string_view line) {
  for (const std::string_view mark : {"# ", "#.", "//", "/*", "{/*", "{#", "<!--", "-- ", "; ",
                                      ";;", "% ", "REM ", "... ", "…"}) {
    if (line.starts_with(mark)) return line.substr(mark == "REM " ? mark.size() : 0);
  }
  if (line.starts_with('#') && !is_ascii(line.substr(1, 1))) return line;
  for (const std::string_view mark : {" // ", " # ", " /* ", "<!--"}) {
    if (contains(line, mark)) return line.substr(line.find(mark));
  }
  return "";
}

bool is_prose(std::string_view line) {
  return line.find_first_of("=;:{}\"'`#") == std::string_view::npos && !line.ends_with(',') &&
         !contains(line, "...r") && (contains(line, " ") || !is_ascii(line));
}

bool says_left_out(const WordKinds& words, bool has_ellipsis, bool is_remark) {
  const std::size_t subjects = words.rest + words.other;
  if (subjects > 0 && words.kept > 0) return words.unknown <= (is_remark ? 1 + words.rest : 0);
  if (!is_remark) return false;
  if (has_ellipsis && words.rest + words.kept > 0) return words.unknown <= 1 + words.text;
  return words.unknown == 0 &&
         (words.kept > 0 || (words.rest > 0 && words.text > 0) || (has_ellipsis && subjects > 0));
}

}  // namespace

bool is_placeholder(std::string_view line) {
  constexpr std::size_t kLongest = 160;
  const std::string_view comment = line.size() > kLongest ? "" : comment_in(line);
  if (line.size() > kLongest || (comment.empty() && !is_prose(line))) return false;
  const std::string text(comment.empty() ? line : comment);
  const bool has_ellipsis = contains(text, "...") || contains(text, "…") ||
                            contains(text, "。。。") || contains(text, " more lines");
  if (has_ellipsis && comment.size() == line.size() &&
      text.find_first_not_of("#/*<!->{};%. …") == std::string::npos)
    return true;
  const bool is_remark =
      !comment.empty() || std::ranges::any_of(std::array{"(", "[", "（", "【", "..."},
                                              [&](auto* mark) { return line.starts_with(mark); });
  const WordKinds chinese = chinese_kinds(text);
  return says_left_out(chinese, has_ellipsis, is_remark) ||
         (chinese.unknown == 0 && says_left_out(english_kinds(text), has_ellipsis, is_remark));
}

}  // namespace tenon
