#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/tools/model_help/model_help.hpp"

namespace tenon {
namespace {

using SourceLines = std::vector<std::string>;

/// The lines from `header` to before `end`.
struct SourcePiece {
  std::size_t header;
  std::size_t end;
};

SourceLines source_lines(std::string_view text) {
  const std::vector<std::string_view> lines =
      split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  return {lines.begin(), lines.end()};
}

std::string_view margin_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool starts_with_any(std::string_view line, std::string_view starts) {
  return std::ranges::any_of(split(starts, '|'),
                             [&](std::string_view start) { return trim(line).starts_with(start); });
}

/// For a line such as `def f(`, `pub fn f(`, `int f(` or `func (r T) f(`. Otherwise "".
std::string_view function_name(std::string_view line) {
  line = trim(line);
  if (line.starts_with("func (")) line.remove_prefix(std::min(line.find(')'), line.size()));
  const std::string_view head = trim(line.substr(0, line.find('(')));
  const std::size_t gap = head.find_last_of(" *&");
  const bool is_statement =
      head.find_first_of("=.#/\"'") != std::string_view::npos || line.ends_with(';') ||
      starts_with_any(line,
                      "if |elif |else |} |for |while |with |return |assert |await |yield |raise "
                      "|throw |new |not |and |or |from |class |* |>>>");
  return !contains(line, "(") || gap == std::string_view::npos || is_statement
             ? ""
             : head.substr(gap + 1);
}

/// A statement, with what is indented beneath it and what closes it.
SourcePiece piece_at(const SourceLines& lines, std::size_t header) {
  const std::size_t margin = margin_of(lines[header]).size();
  SourcePiece piece{header, header + 1};
  for (std::size_t i = piece.end; i < lines.size(); ++i) {
    if (is_blank(lines[i])) continue;
    const std::size_t own = margin_of(lines[i]).size();
    const bool closes = starts_with_any(lines[i], "}|)|]|{") || trim(lines[i]) == "end";
    if (own < margin || (own == margin && !closes)) break;
    piece.end = i + 1;
  }
  return piece;
}

std::optional<SourcePiece> find_function(const SourceLines& lines, std::string_view name) {
  const auto has_name = [&](const std::string& line) { return function_name(line) == name; };
  if (std::ranges::count_if(lines, has_name) != 1) return std::nullopt;
  return piece_at(lines,
                  static_cast<std::size_t>(std::ranges::find_if(lines, has_name) - lines.begin()));
}

SourceLines lines_between(const SourceLines& lines, std::size_t start, std::size_t end) {
  return {lines.begin() + static_cast<std::ptrdiff_t>(start),
          lines.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// How many lines after the first are a Python docstring.
std::size_t docstring_size(const SourceLines& function) {
  if (function.size() < 2 || !starts_with_any(function[1], R"("""|''')")) return 0;
  const std::string_view first = trim(function[1]);
  if (contains(first.substr(3), first.substr(0, 3))) return 1;
  const auto last =
      std::find_if(function.begin() + 2, function.end(),
                   [&](const std::string& line) { return contains(line, first.substr(0, 3)); });
  return last == function.end() ? 0 : static_cast<std::size_t>(last - function.begin());
}

/// The new function at the old one's margin, and with its docstring if it has none itself.
SourceLines fitted(SourceLines fresh, const SourceLines& old) {
  const std::size_t own_margin = margin_of(fresh.front()).size();
  for (std::string& line : fresh) {
    if (!is_blank(line))
      line.replace(0, std::min(own_margin, margin_of(line).size()), margin_of(old.front()));
  }
  const bool keeps_docstring = docstring_size(old) > 0 && docstring_size(fresh) == 0 &&
                               fresh.size() > 1 && fresh[0].ends_with(':') &&
                               margin_of(fresh[1]) == margin_of(old[1]);
  if (keeps_docstring)
    fresh.insert(fresh.begin() + 1, old.begin() + 1,
                 old.begin() + 1 + static_cast<std::ptrdiff_t>(docstring_size(old)));
  return fresh;
}

bool has_line(const SourceLines& lines, std::string_view wanted) {
  return std::ranges::any_of(lines,
                             [&](const std::string& line) { return trim(line) == trim(wanted); });
}

void replace_lines(SourceLines& lines, std::size_t start, std::size_t end,
                   const SourceLines& fresh) {
  const auto first = lines.begin() + static_cast<std::ptrdiff_t>(start);
  lines.insert(lines.erase(first, lines.begin() + static_cast<std::ptrdiff_t>(end)), fresh.begin(),
               fresh.end());
}

bool is_import(std::string_view line) {
  return starts_with_any(line, "import |from |#include |use ");
}

void add_import(SourceLines& file, const std::string& line) {
  const auto is_before = [](const std::string& other) {
    return margin_of(other).empty() && !contains(other, "__future__") &&
           (is_import(other) || !function_name(other).empty() ||
            starts_with_any(other, "class |@"));
  };
  file.insert(std::ranges::find_if(file, is_before), line);
}

/// False if the piece is neither in the file already, nor an import, nor a function of the file.
bool merge_piece(const SourceLines& given, const SourcePiece& piece, SourceLines& file,
                 std::vector<std::string>& changed) {
  const SourceLines fresh = lines_between(given, piece.header, piece.end);
  const std::string_view name = fresh.size() > 1 ? function_name(fresh.front()) : "";
  if (const std::optional<SourcePiece> old =
          name.empty() ? std::nullopt : find_function(file, name)) {
    const SourceLines before = lines_between(file, old->header, old->end);
    const SourceLines after = fitted(fresh, before);
    if (after != before) changed.emplace_back(name);
    replace_lines(file, old->header, old->end, after);
    return true;
  }
  if (std::ranges::all_of(fresh, [&](const std::string& line) { return has_line(file, line); }))
    return true;
  if (fresh.size() > 1 || !is_import(fresh.front())) return false;
  add_import(file, fresh.front());
  return true;
}

}  // namespace

std::optional<PartialWrite> as_partial_write(std::string_view text, std::string_view content) {
  constexpr std::size_t kMaxLines = 1000;
  const SourceLines given = source_lines(content);
  SourceLines file = source_lines(text);
  if (given.size() > kMaxLines) return std::nullopt;
  PartialWrite write;
  for (std::size_t next = 0; next < given.size(); ++next) {
    if (is_blank(given[next])) continue;
    const SourcePiece piece = piece_at(given, next);
    if (!merge_piece(given, piece, file, write.functions)) return std::nullopt;
    next = piece.end - 1;
  }
  const auto is_given = [&](const std::string& line) {
    return is_blank(line) || has_line(given, line);
  };
  if (write.functions.empty() || std::ranges::all_of(file, is_given)) return std::nullopt;
  write.text = join(file, "\n") + "\n";
  return write;
}

bool is_short_code(std::string_view text) {
  constexpr std::size_t kMaxBytes = 2500;
  const auto starts_function = [](std::string_view line) {
    return !function_name(line).empty() && (trim(line).ends_with(':') || trim(line).ends_with('{'));
  };
  return text.size() <= kMaxBytes && std::ranges::any_of(split(text, '\n'), starts_function);
}

}  // namespace tenon
