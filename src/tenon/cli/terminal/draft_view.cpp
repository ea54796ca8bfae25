#include "tenon/cli/terminal/draft_view.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

StyledLines folded_rows(std::string_view text, std::size_t columns) {
  StyledLines rows;
  for (const std::string_view line : split(text, '\n')) {
    std::ranges::move(StyledLine(line).folded(columns), std::back_inserter(rows));
  }
  return rows;
}

std::string cursor_move(std::size_t steps, char direction) {
  return steps == 0 ? "" : fmt::format("\x1b[{}{}", steps, direction);
}

}  // namespace

void DraftView::draw(std::string_view before_cursor, std::string_view after_cursor) {
  const ScreenSize size = screen_size();
  const std::size_t columns = size.columns - 1;
  const std::size_t height = size.rows - 1;
  const std::size_t enough = 4 * size.columns * size.rows;
  const std::string before(tail_bytes(before_cursor, enough));
  const StyledLines above = folded_rows(before, columns);
  const StyledLines rows =
      folded_rows(before + std::string(head_bytes(after_cursor, enough)), columns);
  const std::size_t first = above.size() - std::min(above.size(), height);
  const std::size_t end = std::min(rows.size(), first + height);

  std::string bytes;
  for (std::size_t i = first; i < end; ++i) bytes += (i > first ? "\n" : "") + rows[i].bytes(false);
  if (!after_cursor.empty()) {
    bytes += cursor_move(end - above.size(), 'A') + "\r" + cursor_move(above.back().width(), 'C');
  }
  if (bytes == drawn_) return;
  write_to_terminal(erasure(size.columns) + bytes);
  drawn_ = bytes;
  widths_.clear();
  for (std::size_t i = first; i < above.size(); ++i) widths_.push_back(above[i].width());
}

void DraftView::finish(std::string_view text) {
  draw(text, "");
  write_to_terminal("\n");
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
