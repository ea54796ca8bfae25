#include "tenon/cli/terminal/styled_text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include "tenon/cli/printable.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

StyledLine& StyledLine::add(std::string_view text, std::string_view look) {
  const std::string shown = replace_all(replace_all(printable(text), "\t", "    "), "\n", "\\n");
  for (std::string_view rest = shown; !rest.empty();) {
    const Character character = first_character(rest);
    const auto columns =
        static_cast<std::size_t>(utf8proc_charwidth(static_cast<int>(character.code)));
    if (columns > 0 || cells_.empty()) cells_.push_back({"", std::string(look), columns});
    cells_.back().text += rest.substr(0, character.size);
    rest.remove_prefix(character.size);
  }
  return *this;
}

StyledLine& StyledLine::add(const StyledLine& other) {
  cells_.insert(cells_.end(), other.cells_.begin(), other.cells_.end());
  return *this;
}

std::size_t StyledLine::width() const {
  std::size_t columns = 0;
  for (const Cell& cell : cells_) columns += cell.width;
  return columns;
}

StyledLine StyledLine::part(std::size_t start, std::size_t end) const {
  StyledLine line;
  line.cells_.assign(cells_.begin() + static_cast<std::ptrdiff_t>(start),
                     cells_.begin() + static_cast<std::ptrdiff_t>(end));
  return line;
}

/// Past `start` by one cell at least.
std::size_t StyledLine::row_end(std::size_t start, std::size_t columns) const {
  std::size_t end = start;
  for (std::size_t used = 0;
       end < cells_.size() && (end == start || used + cells_[end].width <= columns); ++end) {
    used += cells_[end].width;
  }
  return end;
}

StyledLine StyledLine::clipped(std::size_t columns) const {
  if (width() <= columns) return *this;
  return part(0, row_end(0, std::max<std::size_t>(columns, 2) - 1)).add("…", style::kDim);
}

std::vector<StyledLine> StyledLine::wrapped(std::size_t columns, std::size_t indent) const {
  indent = std::min(indent, columns / 2);
  const auto may_break_before = [&](std::size_t at) {
    const bool is_closing = cells_[at].width == 2 && is_closing_mark(cells_[at].text);
    return !is_closing &&
           (cells_[at].text == " " || cells_[at].width == 2 || cells_[at - 1].width == 2);
  };
  std::vector<StyledLine> rows;
  std::size_t start = 0;
  do {
    const std::size_t margin = rows.empty() ? 0 : indent;
    std::size_t end = row_end(start, columns - margin);
    const std::size_t least = start + (rows.empty() ? indent : 0);
    std::size_t gap = end;
    while (end < cells_.size() && gap > least && !may_break_before(gap)) --gap;
    if (gap > least) end = gap;
    rows.push_back(StyledLine(std::string(margin, ' ')).add(part(start, end)));
    for (start = end; start < cells_.size() && cells_[start].text == " ";) ++start;
  } while (start < cells_.size());
  return rows;
}

StyledLine StyledLine::with_default(std::string_view look) const {
  StyledLine line = *this;
  for (Cell& cell : line.cells_) {
    if (cell.look.empty()) cell.look = look;
  }
  return line;
}

std::string StyledLine::bytes(bool is_styled) const {
  std::string text;
  std::string_view look;
  for (const Cell& cell : cells_) {
    if (is_styled && cell.look != look) {
      look = cell.look;
      text += look.empty() ? "\x1b[0m" : fmt::format("\x1b[0;{}m", look);
    }
    text += cell.text;
  }
  return look.empty() ? text : text + "\x1b[0m";
}

StyledLines styled_lines(std::string_view text, std::string_view look) {
  StyledLines lines;
  for (std::string_view line : split_lines(text)) {
    if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    lines.emplace_back(line, look);
  }
  return lines;
}

bool is_closing_mark(std::string_view character) {
  return contains("，。、；：！？）》”", character);
}

}  // namespace tenon::cli
