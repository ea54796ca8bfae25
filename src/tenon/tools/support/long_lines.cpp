#include "tenon/tools/support/long_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {

std::string LongLineReader::around(std::string_view path, std::size_t line, std::size_t byte,
                                   const std::stop_token& stop) {
  constexpr std::size_t kBefore = 150;
  constexpr std::size_t kShown = 400;
  constexpr std::size_t kLatestFromStart = 250;
  constexpr std::size_t kMargin =
      2000;  // So that a secret at either end is whole when it is masked.
  constexpr std::size_t kPiece = 65536;
  try {
    if (!stream_ || path != path_ || line <= line_) {
      path_ = path;
      line_ = 1;
      stream_.emplace(env_.areas.for_reading(path).open_file(), path_, encoding_);
    }
    for (std::string_view piece;
         line_ < line && !(piece = stream_->peek()).empty() && !stop.stop_requested();) {
      const std::size_t end = piece.find('\n');
      stream_->consume(end == std::string_view::npos ? piece.size() : end + 1);
      line_ += end == std::string_view::npos ? 0 : 1;
    }
    std::size_t column = 1;
    std::size_t skipped = 0;
    while (skipped + kBefore + kMargin + 3 < byte) {
      const std::string piece =
          take_from_line(std::min(byte - kBefore - kMargin - skipped, kPiece));
      if (piece.empty()) return "";
      column += count_characters(piece);
      skipped += piece.size();
    }
    const std::string near = take_from_line(kShown + 2 * kMargin);
    const std::string masked = env_.mask(near);
    const std::size_t match = env_.mask(near.substr(0, byte - skipped)).size();
    const std::string_view before =
        head_bytes(masked, byte > kLatestFromStart ? match - std::min(match, kBefore) : 0);
    const std::string_view shown =
        head_bytes(std::string_view(masked).substr(before.size()), kShown);
    column += count_characters(before);
    return fmt::format(
        "{}{}{}", column > 1 ? fmt::format("[from column {}] ", column) : "", shown,
        before.size() + shown.size() < masked.size() ? " [... omitted end of long line]" : "");
  } catch (const std::runtime_error&) {
    stream_.reset();
    return "";
  }
}

/// Splits no character, and stops before the line's end.
std::string LongLineReader::take_from_line(std::size_t bytes) {
  std::string text;
  while (stream_) {
    const std::string_view piece = head_bytes(stream_->peek(), bytes - text.size());
    const std::string_view part = piece.substr(0, piece.find('\n'));
    if (part.empty()) break;
    text += part;
    stream_->consume(part.size());
  }
  return text;
}

}  // namespace tenon
