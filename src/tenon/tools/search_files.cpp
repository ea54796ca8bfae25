#include <fmt/format.h>

#include <map>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/tools/support/existing_path.hpp"
#include "tenon/tools/support/long_lines.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/ripgrep.hpp"

namespace tenon::tools {
namespace {

struct SearchArgs {
  std::string query;
  std::optional<Path> path;
  std::optional<bool> regex;
  std::optional<bool> ignore_case;
  std::optional<std::string> glob;
  std::optional<int> context;
  std::optional<Positive> max_results;
  std::optional<std::string> encoding;
};

std::vector<std::string> search_options(const ToolEnvironment& env, const SearchArgs& args) {
  constexpr int kMaxContextLines = 100;
  if (args.query.empty()) throw ToolError("query is empty. Give the text to look for.");
  if (contains(args.query, "\n")) throw ToolError("query must be one line. Search for a part.");
  std::vector<std::string> options = {
      "--line-number",
      "--column",
      "--with-filename",
      "--no-heading",
      "--no-context-separator",
      "--crlf",
      "--no-mmap",  // A mapped file counts as memory.
      "--max-columns=400",
      "--max-columns-preview",
      fmt::format("--context={}", std::clamp(args.context.value_or(0), 0, kMaxContextLines)),
      "--regexp",
      args.query};
  if (!args.regex.value_or(false)) options.emplace_back("--fixed-strings");
  if (args.ignore_case.value_or(false)) options.emplace_back("--ignore-case");
  std::string encoding = ascii_lower(named_encoding(env.encoding_for(args.encoding)).name);
  // ripgrep knows only the names that web browsers use.
  const std::map<std::string, std::string> web_names = {
      {"cp932", "shift_jis"}, {"cp936", "gbk"}, {"cp949", "euc-kr"}, {"cp950", "big5"}};
  if (web_names.contains(encoding)) encoding = web_names.at(encoding);
  if (encoding != "utf-8") options.push_back("--encoding=" + encoding);
  return options;
}

/// Gathers `path:line: text` for matches and `path-line- text` for context, in order of path.
class Matches {
 public:
  Matches(std::size_t max_matches, const Context& context, LongLineReader& long_lines)
      : context_(context), long_lines_(long_lines), matches_left_(max_matches) {}

  /// `line` is ripgrep's "12:column:text" or "12-text". Returns false once there is no room.
  bool add(std::string_view path, std::string_view line) {
    const std::size_t digits = line.find_first_of(":-");
    if (digits == std::string_view::npos) return true;
    if (line.ends_with('\r')) line.remove_suffix(1);
    const bool is_match = line[digits] == ':';
    cut_ = (is_match && matches_left_ == 0) || bytes_ > context_.max_result_bytes;
    if (cut_) return false;
    const std::string number(line.substr(0, digits));
    const std::string_view rest = line.substr(digits + 1);
    const std::string shown =
        fmt::format("{0}{1}{2}{1} {3}\n", path, line[digits], number,
                    is_match ? match_text(path, number, rest) : std::string(rest));
    matches_left_ -= is_match ? 1 : 0;
    bytes_ += shown.size();
    by_path_[std::string(path)] += shown;
    return true;
  }

  bool is_cut() const { return cut_; }

  std::string text() const {
    std::string text;
    for (const auto& [path, lines] : by_path_) text += lines;
    return text;
  }

 private:
  /// ripgrep gives only the start of a long line, which may lack the match.
  std::string match_text(std::string_view path, const std::string& number, std::string_view rest) {
    constexpr std::size_t kMaxColumns = 400;
    const std::size_t column =
        std::strtoul(std::string(rest.substr(0, rest.find(':'))).c_str(), nullptr, 10);
    const std::string_view text = rest.substr(rest.find(':') + 1);
    const std::string around =
        column > 0 && text.size() > kMaxColumns
            ? long_lines_.around(path, std::strtoul(number.c_str(), nullptr, 10), column - 1,
                                 context_.stop)
            : "";
    return around.empty() ? std::string(text) : around;
  }

  const Context& context_;
  LongLineReader& long_lines_;
  std::map<std::string, std::string> by_path_;
  std::size_t matches_left_;
  std::size_t bytes_ = 0;
  bool cut_ = false;
};

std::string_view literal_hint(const SearchArgs& args) {
  const std::string& query = args.query;
  const bool looks_like_regex = query.find_first_of("|\\[") != std::string::npos ||
                                query.starts_with('^') || query.ends_with('$') ||
                                contains(query, ".*") || contains(query, ".+") ||
                                contains(query, "(?");
  return looks_like_regex && !args.regex.value_or(false)
             ? " The query was taken literally. For a regular expression, set regex to true."
             : "";
}

std::string search_text(ToolEnvironment& env, const SearchArgs& args, const Context& context) {
  constexpr std::size_t kDefaultResults = 50;
  LongLineReader long_lines(env, env.encoding_for(args.encoding));
  Matches matches(value_or(args.max_results, context.default_limit(kDefaultResults)), context,
                  long_lines);
  const std::string notice = run_ripgrep(
      env, {path_text(args.path), args.glob.value_or(""), search_options(env, args)}, context,
      [&](std::string_view path, std::string_view line) { return matches.add(path, line); });
  std::string text = matches.text();
  if (text.empty() && notice.empty())
    return nothing_found(
        context, fmt::format("[No matches.{}{}]", literal_hint(args), ignored_files_hint(env)));
  if (!is_valid_utf8(text))
    add_notice(context, "[Some lines are not UTF-8. Pass their `encoding`.]\n");
  add_notice(context, notice);
  context.facts().cut = matches.is_cut();
  notice_when_cut(context,
                  "[Cut here: there are more matches. Narrow the search, or raise max_results.]");
  return text;
}

}  // namespace

std::optional<Tool> search_files(ToolEnvironment& env) {
  using Args = SearchArgs;
  Tool tool = make_tool(
      "search_files",
      "Find where a word or text occurs inside files. Matches read path:line: text.",
      {arg("query", &Args::query, "Literal text, unless regex is true")
           .also({"pattern", "text", "search", "keyword"}),
       reads("path", &Args::path, "File or folder").also(folder_aliases()),
       arg("regex", &Args::regex).also({"is_regex", "is_regexp", "use_regex"}),
       arg("ignore_case", &Args::ignore_case).also({"-i", "case_insensitive"}),
       arg("glob", &Args::glob, "Such as *.py")
           .also({"include", "file_pattern", "include_pattern"}),
       arg("context", &Args::context, "Lines to show around each match")
           .also({"-C", "context_lines"}),
       arg("max_results", &Args::max_results, "Default 50").also({"limit", "head_limit"}),
       arg("encoding", &Args::encoding)},
      [&](const Args& args, Context& context) { return search_text(env, args, context); });
  tool.aliases = {"grep", "grep_search", "search_file_content"};
  tool.ignored_arguments = {"-n", "output_mode"};
  tool.spec.guided = {"Find the files and lines that contain a word."};
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
