#include "tenon/policy/rule.hpp"

#include <span>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"

namespace tenon {
namespace {

using Names = std::span<const std::string_view>;

bool glob_matches(std::string_view pattern, std::string_view text) {
  return pattern == text || matches_glob(std::string(pattern), std::string(text));
}

bool first_names_match(Names pattern, Names path) {
  const bool last_star = pattern.size() == 1 && pattern.front() == "*";  // src/* is not src/**.
  return !path.empty() && !(last_star && path.size() > 1) &&
         glob_matches(pattern.front(), path.front());
}

/// Also true if the pattern matches a folder above the path. After a mismatch, only the latest `**`
/// takes one more name: trying each would take exponential time.
bool names_match(Names pattern, Names path) {
  Names after_stars;
  Names not_taken;
  while (!pattern.empty()) {
    if (pattern.front() == "**") {
      pattern = after_stars = pattern.subspan(1);
      not_taken = path;
    } else if (first_names_match(pattern, path)) {
      pattern = pattern.subspan(1);
      path = path.subspan(1);
    } else if (not_taken.empty()) {
      return false;
    } else {
      pattern = after_stars;
      path = not_taken = not_taken.subspan(1);
    }
  }
  return true;
}

bool leads_up(std::string_view path) { return path == ".." || path.starts_with("../"); }

std::string absolute_name(const fs::path& root, std::string_view path) {
  return (root / path / "").lexically_normal().parent_path();
}

}  // namespace

Rule::Rule(std::string text, std::string_view root, std::string origin)
    : root_(root), text_(std::move(text)), origin_(std::move(origin)) {
  const std::size_t colon = text_.find(':');
  tool_ = trim(std::string_view(text_).substr(0, colon));
  if (colon != std::string::npos) pattern_ = trim(std::string_view(text_).substr(colon + 1));
  if (tool_.empty() || pattern_ == "" || tool_.find_first_of("( ") != std::string::npos) {
    throw config_error("\"{}\" is not a rule. Write TOOL or TOOL:PATTERN.", text_);
  }
  std::string_view path = pattern_ ? std::string_view(*pattern_) : "*";
  if (!is_for_needs() && path.starts_with(std::string(root) + "/"))
    path.remove_prefix(root.size() + 1);
  while (path.starts_with("./")) path.remove_prefix(2);
  while (path.ends_with('/')) path.remove_suffix(1);
  const bool everything = path == "*" || (!is_for_needs() && (path.empty() || path == "."));
  path_pattern_ = everything ? "**" : path;
  if (!is_for_needs() && leads_up(path)) path_pattern_ = absolute_name(root_, path);
}

bool Rule::is_for(std::string_view tool) const {
  return !is_for_needs() && glob_matches(tool_, tool);
}

bool Rule::matches_path(std::string_view path) const {
  if (is_for_needs() || !(path_pattern_.starts_with('/') || leads_up(path)))
    return names_match(split(path_pattern_, '/'), split(path, '/'));
  return names_match(split(path_pattern_, '/'), split(absolute_name(root_, path), '/'));
}

bool Rule::touches_path(std::string_view path) const {
  const bool bare = pattern_ && !is_for_needs() && !contains(*pattern_, "/");
  return matches_path(path) ||
         (bare && names_match(split("**/" + path_pattern_, '/'), split(path, '/')));
}

bool Rule::matches_command(const ShellWords& words) const {
  if (!pattern_) return true;
  // A pattern with quotes in it is read as the shell would, like the command.
  const auto parsed = parse_plain_command(*pattern_);
  const std::string pattern =
      parsed && parsed->size() == 1 ? join(parsed->front(), " ") : *pattern_;
  const std::string command = join(words, " ");
  return glob_matches(pattern, command) ||
         (pattern.ends_with(" *") && glob_matches(pattern.substr(0, pattern.size() - 2), command));
}

bool Rule::names_file(std::string_view path) const {
  const std::string_view last = split(path_pattern_, '/').back();
  return !is_for_needs() && last.find_first_not_of("*?.") != std::string_view::npos &&
         glob_matches(last, path.substr(path.rfind('/') + 1)) && matches_path(path);
}

bool Rule::matches_need(const Need& need) const {
  const Need own = Need::named(path_pattern_);
  if (own.kind == Need::Kind::host && need.kind == Need::Kind::host) {
    const auto hosts = Authority::parse(own.target);
    const auto wanted = Authority::parse(need.target);
    if (hosts && wanted) return hosts->covers(*wanted);
  }
  return matches_path(need.name());
}

bool Rule::covers_fetch(std::string_view tool, const Need& need) const {
  if (!is_for(tool)) return false;
  const auto hosts = Authority::parse(path_pattern_);
  const auto wanted =
      Authority::parse(need.kind == Need::Kind::port ? "localhost:" + need.target : need.target);
  return matches_need(need) || (hosts && wanted && hosts->covers(*wanted));
}

bool Rule::names_exactly(std::string_view tool, const Need& need) const {
  return !contains(path_pattern_, "*") &&
         (is_for_needs() ? matches_need(need) : covers_fetch(tool, need));
}

bool Rule::grants(const Need& need) const {
  return is_for_needs() && (matches_need(need) || matches_need(need.wider()));
}

bool Rule::forbids(const Need& need) const {
  if (!is_for_needs()) return false;
  return grants(need) ||
         (need.kind == Need::Kind::network && Need::named(path_pattern_).is_relayed()) ||
         (need.kind == Need::Kind::path && matches_need({Need::Kind::read, need.target}));
}

}  // namespace tenon
