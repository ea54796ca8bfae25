#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// Turns output that was written for a terminal into the text that would stay on the screen: no
/// escape sequences, and only the last frame of a progress bar. It uses bounded memory, so a frame
/// can replace only the last kHeldBytes. A plain value.
class PlainOutput {
 public:
  static constexpr std::size_t kHeldBytes = 32'000;

  /// Returns the text that later bytes can no longer change.
  std::string add(std::string_view bytes);
  /// Returns the rest.
  std::string finish();

  /// How many replaced lines did not look like progress. A file may end its lines with CR alone.
  std::size_t doubtful_frames() const { return doubtful_frames_; }

  static std::string of(std::string_view bytes);

 private:
  void add_text(std::string_view text);
  void add_to_sequence(char byte);
  void end_sequence();
  void move_up();
  void move_down();
  void erase_line();

  std::string held_;                ///< It ends with the cursor's line.
  std::vector<std::string> below_;  ///< The lines after that, the nearest last.
  std::size_t doubtful_frames_ = 0;
  std::string sequence_;       ///< An escape sequence that has not ended yet.
  bool has_returned_ = false;  ///< The next text replaces the last line.
  bool ends_in_cr_ = false;
};

}  // namespace tenon
