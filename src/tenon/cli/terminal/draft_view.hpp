#pragma once

#include "tenon/cli/terminal/screen.hpp"

namespace tenon::cli {

/// Draws the text that is being edited, with the cursor in it. If the text is taller than the
/// screen, it shows the part around the cursor. Not thread-safe.
class DraftView {
 public:
  void draw(std::string_view before_cursor, std::string_view after_cursor);

  /// Leaves `text` on the screen permanently, with the cursor below it.
  void finish(std::string_view text);

  /// Something else has written to the screen since, so there is nothing to erase.
  void forget();

 private:
  std::string erasure(std::size_t columns) const;

  std::string drawn_;
  std::vector<std::size_t> widths_;  ///< Of the rows above the cursor, and of its own up to it.
};

}  // namespace tenon::cli
