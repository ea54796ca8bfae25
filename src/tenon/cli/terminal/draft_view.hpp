#pragma once

#include "tenon/cli/terminal/screen.hpp"

namespace tenon::cli {

/// The columns in which a draft is laid out.
std::size_t draft_columns();

/// Draws the text that is being edited, with the cursor in it. If the text is taller than the
/// screen, it shows the part around the cursor. Not thread-safe.
class DraftView {
 public:
  explicit DraftView(bool is_styled) : is_styled_(is_styled) {}

  /// Each line of `header` takes one row above the text.
  void draw(const StyledLines& header, std::string_view before_cursor,
            std::string_view after_cursor);

  /// Leaves `text` on the screen permanently, without a header and with the cursor below it.
  void finish(std::string_view text);

  /// Leaves nothing, and the cursor where the first row was.
  void erase();

  /// Something else has written to the screen since, so there is nothing to erase.
  void forget();

 private:
  std::string erasure(std::size_t columns) const;

  bool is_styled_;
  std::string drawn_;
  std::vector<std::size_t> widths_;  ///< Of the rows above the cursor, and of its own up to it.
};

}  // namespace tenon::cli
