#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/existing_path.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/ripgrep.hpp"

namespace tenon::tools {
namespace {

struct FindArgs {
  std::string pattern;
  std::optional<Path> path;
  std::optional<Positive> max_results;
};

struct FoundFiles {
  std::vector<std::string> paths;
  std::string notice;
};

/// With `glob`, ripgrep does the matching. Without, the pattern is a part of the name.
FoundFiles find_matching(ToolEnvironment& env, const FindArgs& args, bool glob,
                         const Context& context) {
  constexpr std::size_t kDefaultResults = 100;
  // Alternatives can't be nested in a glob.
  const std::string any_space =
      args.pattern.find_first_of("{[\\") == std::string::npos ? "{ ,\u00A0,\u202F,\u3000}" : " ";
  const RipgrepJob job{path_text(args.path), glob ? replace_all(args.pattern, " ", any_space) : ""};
  const std::string part = fold_case(visible_form(args.pattern));
  FoundFiles found;
  std::size_t bytes = 0;
  bool& cut = context.facts().cut;
  found.notice = run_ripgrep(env, job, context, [&](std::string_view path, std::string_view) {
    const std::string_view name = contains(part, "/") ? path : path.substr(path.rfind('/') + 1);
    if (!glob && !contains(fold_case(visible_form(name)), part)) return true;
    cut =
        found.paths.size() == value_or(args.max_results, context.default_limit(kDefaultResults)) ||
        bytes > context.max_result_bytes;
    bytes += path.size() + 1;
    if (!cut) found.paths.emplace_back(path);
    return !cut;
  });
  return found;
}

std::string find_by_name(ToolEnvironment& env, const FindArgs& args, const Context& context) {
  const bool wildcards = args.pattern.find_first_of("*?") != std::string::npos;
  FoundFiles found = find_matching(env, args, wildcards, context);
  // Brackets and braces are common in names, so they make a glob only if no name has them.
  if (found.paths.empty() && !wildcards && args.pattern.find_first_of("]}") != std::string::npos) {
    found = find_matching(env, args, true, context);
  }
  if (found.paths.empty() && found.notice.empty()) {
    return nothing_found(
        context,
        fmt::format("[No file has such a name. To look inside files, call search_files.{}]",
                    ignored_files_hint(env)));
  }
  std::ranges::sort(found.paths);
  add_notice(context, found.notice);
  notice_when_cut(context,
                  "[Cut here: more files match. Narrow the pattern, or raise max_results.]");
  return fmt::format("{}\n", join(found.paths, "\n"));
}

}  // namespace

std::optional<Tool> find_files(ToolEnvironment& env) {
  using Args = FindArgs;
  Tool tool = make_tool(
      "find_files", "Find files by their name, not their content.",
      {arg("pattern", &Args::pattern, "Part of the name, or a glob such as *.py")
           .also({"glob", "name", "query", "glob_pattern"}),
       reads("path", &Args::path, "Folder").also(folder_aliases()),
       arg("max_results", &Args::max_results).also({"limit"})},
      [&](const Args& args, Context& context) { return find_by_name(env, args, context); });
  tool.aliases = {"glob", "file_search"};
  tool.spec.guided = {"Find files by a part of their name, such as \".txt\"."};
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
