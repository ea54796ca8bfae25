#include "tenon/tools/model_help/source_outline.hpp"

#include <algorithm>
#include <utility>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

bool starts_with_any(std::string_view line, std::string_view starts) {
  return std::ranges::any_of(split(starts, '|'),
                             [&](std::string_view start) { return trim(line).starts_with(start); });
}

std::string_view last_word(std::string_view text) {
  text = trim(text);
  return text.substr(text.find_last_of(" *&") + 1);
}

bool is_comment(std::string_view line) {
  return starts_with_any(line, "#|//|/*|* |*/") || trim(line) == "*";
}

/// For a trimmed line such as `def f(`, `pub fn f(`, `func (r T) f(`, `f() {` or `const f = () =>
/// {`.
std::string_view function_name(std::string_view line) {
  if (starts_with_any(line, "const |export const ") && line.ends_with("=> {")) {
    const std::string_view value = line.substr(line.find('='));
    const bool is_arrow = starts_with_any(value, "= (|= async ");
    return is_arrow ? last_word(line.substr(0, line.find_first_of("=:"))) : "";
  }
  if (line.starts_with("func (")) line.remove_prefix(std::min(line.find(')'), line.size()));
  const std::string_view head = trim(line.substr(0, line.find('(')));
  const std::string_view name = last_word(head);
  const bool is_method = line.ends_with('{') && contains(line, ")") && !contains(line, "=>") &&
                         !contains(line, "function");
  const bool is_statement =
      head.find_first_of("=.#/\"'@") != std::string_view::npos || line.ends_with(';') ||
      starts_with_any(line,
                      "if |elif |else |} |for |while |with |return |assert |await |yield |raise "
                      "|throw |new |not |and |or |from |import |case |match |except |* |>>>") ||
      contains(" if for while switch catch func ", " " + std::string(name) + " ");
  return !contains(line, "(") || (name == head && !is_method) || is_statement ? "" : name;
}

std::string_view class_name(std::string_view line) {
  if (!starts_with_any(line, "class |export class |export default class |public class ")) return "";
  const std::string_view rest = line.substr(line.find("class ") + 6);
  return rest.substr(0, rest.find_first_of(" (:{<"));
}

std::size_t end_of_statement(SourceView lines, std::size_t header) {
  if (is_comment(lines[header])) return header + 1;
  const std::size_t margin = margin_of(lines[header]).size();
  std::size_t end = header + 1;
  for (std::size_t i = end; i < lines.size(); ++i) {
    const std::size_t own = margin_of(lines[i]).size();
    if (is_blank(lines[i]) || (own <= margin && starts_with_any(lines[i], "#|//"))) continue;
    const bool closes = starts_with_any(lines[i], "}|)|]|{") || trim(lines[i]) == "end";
    if (own < margin || (own == margin && !closes)) break;
    end = i + 1;
  }
  return end;
}

/// The triple quote that is open after `line`, or "", given the one that is open before it.
std::string_view open_quote_after(std::string_view line, std::string_view open) {
  if (open.empty() && is_comment(line)) return "";
  while (!line.empty() && !(open.empty() && line.front() == '#')) {
    std::size_t size = line.front() == '\\' ? 2 : 1;
    if (!open.empty() && line.starts_with(open)) {
      size = std::exchange(open, {}).size();
    } else if (open.empty() && (line.front() == '"' || line.front() == '\'')) {
      size = line.starts_with(std::string(3, line.front())) ? 3 : 1;
      open = line.substr(0, size);
    }
    line.remove_prefix(std::min(size, line.size()));
  }
  return open.size() == 3 ? open : "";
}

/// A string of several lines, or a label, may have less indentation than the code around it.
bool is_closed(SourceView definition) {
  std::string_view open;
  std::ptrdiff_t backticks = 0;
  for (const std::string& line : definition) {
    open = open_quote_after(line, open);
    backticks += std::ranges::count(line, '`');
  }
  const bool has_braces = trim(definition[0]).ends_with('{') || trim(definition[1]) == "{";
  return has_braces ? trim(definition.back()).starts_with('}') && backticks % 2 == 0 : open.empty();
}

/// For each line, whether it starts inside a string in triple quotes. Code there is only text.
std::vector<bool> quoted_lines(SourceView lines) {
  std::vector<bool> quoted;
  std::string_view open;
  for (const std::string& line : lines) {
    quoted.push_back(!open.empty());
    open = open_quote_after(line, open);
  }
  if (!open.empty()) quoted.assign(lines.size(), false);  // The language has other rules.
  return quoted;
}

/// `first` is the first line that may belong to it.
SourcePiece piece_at(SourceView lines, std::size_t header, std::size_t first) {
  SourcePiece piece{header, header, end_of_statement(lines, header)};
  if (piece.end == header + 1) return piece;
  const std::string_view line = trim(lines[header]);
  const std::string_view type = class_name(line);
  piece.name = type.empty() ? function_name(line) : type;
  if (piece.name.empty()) return piece;
  piece.kind = type.empty() ? SourcePiece::Kind::function : SourcePiece::Kind::type;
  piece.has_sure_end = is_closed(piece.lines_in(lines));
  const auto leads = [](const std::string& above) {
    return is_decorator(above) ||
           (is_comment(above) && !is_import(above) && !above.starts_with("#!"));
  };
  while (piece.lead > first && leads(lines[piece.lead - 1])) --piece.lead;
  return piece;
}

}  // namespace

SourceLines source_lines(std::string_view text) {
  const std::vector<std::string_view> lines =
      split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  return {lines.begin(), lines.end()};
}

std::string_view margin_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool is_import(std::string_view line) {
  return starts_with_any(line, "import |from |#include |use ");
}

bool is_decorator(std::string_view line) { return starts_with_any(line, "@|#["); }

std::vector<SourcePiece> statements_of(SourceView lines) {
  const std::vector<bool> quoted = quoted_lines(lines);
  std::vector<SourcePiece> pieces;
  std::size_t first = 0;
  for (std::size_t next = 0; next < lines.size(); ++next) {
    if (is_blank(lines[next])) continue;
    if (quoted[next] && pieces.back().kind == SourcePiece::Kind::other) {
      first = pieces.back().end = next + 1;
      continue;
    }
    SourcePiece piece =
        quoted[next] ? SourcePiece{next, next, next + 1} : piece_at(lines, next, first);
    while (!pieces.empty() && pieces.back().header >= piece.lead) pieces.pop_back();
    if (piece.end > next + 1) first = piece.end;
    next = piece.end - 1;
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

std::vector<SourcePiece> definitions_of(SourceView lines) {
  const std::vector<bool> quoted = quoted_lines(lines);
  std::vector<SourcePiece> pieces;
  std::size_t first = 0;
  for (std::size_t next = 0; next < lines.size(); ++next) {
    const std::string_view line = trim(lines[next]);
    if (quoted[next] || (class_name(line).empty() && function_name(line).empty())) continue;
    SourcePiece piece = piece_at(lines, next, first);
    if (piece.kind == SourcePiece::Kind::other) continue;
    if (piece.kind == SourcePiece::Kind::function) next = piece.end - 1;
    first = next + 1;
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

std::size_t docstring_size(SourceView function) {
  if (function.size() < 2 || !starts_with_any(function[1], R"("""|''')")) return 0;
  const std::string_view first = trim(function[1]);
  if (contains(first.substr(3), first.substr(0, 3))) return 1;
  const auto last =
      std::find_if(function.begin() + 2, function.end(),
                   [&](const std::string& line) { return contains(line, first.substr(0, 3)); });
  return last == function.end() ? 0 : static_cast<std::size_t>(last - function.begin());
}

}  // namespace tenon
