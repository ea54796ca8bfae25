#pragma once

#include <string>

namespace tenon::acp {

/// The text of one reply. An editor can't take back what it has shown, so after a retry this leaves
/// out what the model only repeats. Not thread-safe.
class StreamedText {
 public:
  struct Piece {
    std::string text;
    bool starts_again = false;  ///< It differs from what was shown, and is the reply's start.
  };

  /// Returns what to show.
  Piece add(const std::string& fragment);

  /// The next fragment is the start of the reply again.
  void retry() { written_ = 0; }

  /// For the end of the reply. It starts again if a retry has ended before the text that was shown.
  Piece finish();

  bool has_shown() const { return !shown_.empty(); }

 private:
  std::string shown_;
  std::size_t written_ = 0;  ///< By the latest try. So far it equals the start of `shown_`.
};

}  // namespace tenon::acp
