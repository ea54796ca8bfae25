#pragma once

#include "tenon/cli/terminal/styled_text.hpp"

namespace tenon::cli {

/// This row and all below. Not ESC [ J from the first column: at the top of the screen, tmux would
/// save what that erases.
inline constexpr std::string_view kEraseFromHere = "\r\x1b[K\x1b[C\x1b[J\r";

struct ScreenSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
  bool operator==(const ScreenSize&) const = default;
};

ScreenSize screen_size(int fd = 1);

/// Standard output as final lines, which scroll away as any program's do, and a few live rows below
/// them. The cursor rests at the start of the live rows, so they can be erased even after a resize
/// has wrapped them again. Not thread-safe.
class Screen {
 public:
  explicit Screen(bool is_styled) : is_styled_(is_styled) {}
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() { draw({}, {}); }

  /// Appends `done`, and replaces the live rows with the last rows of `live` that fit.
  void draw(const StyledLines& done, const StyledLines& live);

 private:
  bool is_styled_;
  std::string live_;
};

/// Writes to the terminal, if it is still there.
void write_to_terminal(std::string_view bytes);

}  // namespace tenon::cli
