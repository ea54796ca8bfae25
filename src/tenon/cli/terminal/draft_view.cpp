#include "tenon/cli/terminal/draft_view.hpp"

#include <fmt/format.h>

#include "tenon/cli/terminal/draft_layout.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string cursor_move(std::size_t steps, char direction) {
  return steps == 0 ? "" : fmt::format("\x1b[{}{}", steps, direction);
}

}  // namespace

std::size_t draft_columns() { return screen_size().columns - 1; }

void DraftView::draw(const StyledLines& header, std::string_view before_cursor,
                     std::string_view after_cursor) {
  const ScreenSize size = screen_size();
  const std::size_t enough = 4 * size.columns * size.rows;
  const std::string_view before = tail_bytes(before_cursor, enough);
  const std::string text = std::string(before).append(head_bytes(after_cursor, enough));
  const DraftLayout layout(text, draft_columns());
  StyledLines rows;
  for (const StyledLine& line : header) rows.push_back(line.clipped(size.columns - 1));
  rows.resize(std::min(rows.size(), size.rows - 2));
  const std::size_t height = size.rows - 1 - rows.size();
  const std::size_t row = layout.row_of(before.size());
  const std::size_t first = row + 1 - std::min(row + 1, height);
  const std::size_t cursor_row = rows.size() + row - first;
  for (std::size_t i = first; i < std::min(layout.rows().size(), first + height); ++i)
    rows.emplace_back(layout.rows()[i]);

  std::string bytes;
  for (const StyledLine& line : rows)
    bytes += (&line == rows.data() ? "" : "\n") + line.bytes(is_styled_);
  const std::size_t column = layout.column_of(before.size());
  if (!after_cursor.empty())
    bytes += cursor_move(rows.size() - 1 - cursor_row, 'A') + "\r" + cursor_move(column, 'C');
  if (bytes == drawn_) return;
  write_to_terminal(erasure(size.columns) + bytes);
  drawn_ = bytes;
  widths_.clear();
  for (std::size_t i = 0; i < cursor_row; ++i) widths_.push_back(rows[i].width());
  widths_.push_back(column);
}

void DraftView::finish(std::string_view text) {
  draw({}, text, "");
  write_to_terminal("\n");
  forget();
}

void DraftView::erase() {
  write_to_terminal(erasure(screen_size().columns));
  forget();
}

void DraftView::forget() {
  drawn_.clear();
  widths_.clear();
}

/// If the terminal has become narrower, it has wrapped the rows again.
std::string DraftView::erasure(std::size_t columns) const {
  if (widths_.empty()) return "";
  std::size_t rows = 0;
  for (const std::size_t width : widths_)
    rows += std::max<std::size_t>(1, (width + columns - 1) / columns);
  return cursor_move(rows - 1, 'A') + std::string(kEraseFromHere);
}

}  // namespace tenon::cli
