#include "tenon/cli/terminal/draft_layout.hpp"

#include "tenon/cli/terminal/styled_text.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string_view next_character(std::string_view text) {
  return text.substr(0, first_character(text).size);
}

std::size_t columns_of(std::string_view character) {
  return character.size() == 1 && character >= " " && character <= "~"
             ? 1
             : StyledLine(character).width();
}

/// The size of the first row.
std::size_t row_size(std::string_view line, std::size_t columns) {
  constexpr std::size_t kShortestRow = 3;  // So that a long word does not leave the prompt alone.
  std::size_t used = 0;
  std::size_t gap = 0;
  bool may_break = false;
  for (std::size_t at = 0; at < line.size();) {
    const std::string_view character = next_character(line.substr(at));
    const std::size_t width = columns_of(character);
    const bool is_closing =
        width == 0 || character == " " || (width == 2 && is_closing_mark(character));
    if ((may_break || width == 2) && !is_closing && used >= kShortestRow) gap = at;
    if (at > 0 && used + width > columns) return gap > 0 ? gap : at;
    may_break = character == " " || width == 2;
    used += width;
    at += character.size();
  }
  return line.size();
}

}  // namespace

DraftLayout::DraftLayout(std::string_view text, std::size_t columns) : text_(text) {
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    add_line(line, columns);
    start += line.size() + 1;
  }
}

void DraftLayout::add_line(std::string_view line, std::size_t columns) {
  do {
    rows_.push_back(line.substr(0, row_size(line, columns)));
    line.remove_prefix(rows_.back().size());
  } while (!line.empty());
}

std::size_t DraftLayout::start_of(std::size_t row) const {
  return static_cast<std::size_t>(rows_[row].data() - text_.data());
}

std::size_t DraftLayout::row_of(std::size_t position) const {
  std::size_t row = rows_.size() - 1;
  while (start_of(row) > position) --row;
  return row;
}

std::size_t DraftLayout::column_of(std::size_t position) const {
  const std::size_t row = row_of(position);
  return StyledLine(rows_[row].substr(0, position - start_of(row))).width();
}

std::size_t DraftLayout::position_at(std::size_t row, std::size_t column) const {
  std::size_t position = start_of(row);
  std::size_t used = 0;
  for (std::string_view rest = rows_[row]; !rest.empty();) {
    const std::string_view character = next_character(rest);
    used += columns_of(character);
    if (used > column || row_of(position + character.size()) != row) break;
    position += character.size();
    rest.remove_prefix(character.size());
  }
  return position;
}

}  // namespace tenon::cli
