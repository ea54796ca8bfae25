#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tenon/core/need.hpp"
#include "tenon/core/shell.hpp"

namespace tenon {

/// `TOOL`, or `TOOL:PATTERN` over a path, a command or a need. `*` in TOOL matches any text.
/// A plain value.
class Rule {
 public:
  static constexpr std::string_view kNeeds = "needs";

  /// `root` is the workspace's path, which a pattern may start with. `origin` names a rule that the
  /// user did not write in this form, as the subject of a sentence. Throws Error.
  Rule(std::string text, std::string_view root, std::string origin = {});

  const std::string& origin() const { return origin_; }
  const std::string& text() const { return text_; }
  bool has_pattern() const { return pattern_.has_value(); }
  bool is_for_needs() const { return tool_ == kNeeds; }
  bool is_for(std::string_view tool) const;
  /// Whether it has a pattern that, as a path, matches less than everything.
  bool limits_paths() const { return !is_for_needs() && path_pattern_ != "**"; }

  // Without a pattern, these match everything.

  /// `*` and `?` stay within a name, `**` crosses folders, and a folder covers what is in it.
  bool matches_path(std::string_view path) const;

  /// Also true if a pattern with no `/` matches a name at any depth, as in .gitignore.
  bool touches_path(std::string_view path) const;

  /// `*` matches any text, and a last ` *` also matches nothing.
  bool matches_command(const ShellWords& words) const;

  /// Whether the pattern names this exact file, and not a whole folder.
  bool names_file(std::string_view path) const;

  /// As an allow rule: whether it names the need, or a wider one.
  bool grants(const Need& need) const;
  /// As a deny rule. It also forbids a wider need, through which a command could get the same.
  bool forbids(const Need& need) const;

  /// For a tool that reads from a host or a port, as in `TOOL:*.example.com` or `TOOL:port:80`.
  bool covers_fetch(std::string_view tool, const Need& need) const;
  /// Whether it covers the need without a wildcard, and not through a wider need.
  bool names_exactly(std::string_view tool, const Need& need) const;

 private:
  bool matches_need(const Need& need) const;

  std::string root_;
  std::string text_;
  std::string origin_;
  std::string tool_;
  std::optional<std::string> pattern_;
  std::string path_pattern_;  ///< From the workspace's root, or absolute.
};

}  // namespace tenon
