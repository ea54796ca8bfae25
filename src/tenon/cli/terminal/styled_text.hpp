// Text with styles, laid out in a terminal's columns. Pure.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::cli {

/// The parameters of SGR sequences.
namespace style {
inline constexpr std::string_view kBold = "1";
inline constexpr std::string_view kDim = "2";
inline constexpr std::string_view kItalic = "3";
inline constexpr std::string_view kUnderlined = "4";
inline constexpr std::string_view kStruck = "9";
inline constexpr std::string_view kRed = "31";
inline constexpr std::string_view kGreen = "32";
inline constexpr std::string_view kYellow = "33";
inline constexpr std::string_view kCyan = "36";
}  // namespace style

/// One line. Whatever is added is made printable, so only the styles can control a terminal.
class StyledLine {
 public:
  StyledLine() = default;
  explicit StyledLine(std::string_view text, std::string_view look = {}) { add(text, look); }

  StyledLine& add(std::string_view text, std::string_view look = {});
  StyledLine& add(const StyledLine& other);

  std::size_t width() const;

  /// Ends in "…" if it had more than `columns`.
  StyledLine clipped(std::size_t columns) const;

  /// Broken at spaces and between wide characters. Rows after the first start with `indent` spaces.
  std::vector<StyledLine> wrapped(std::size_t columns, std::size_t indent = 0) const;

  /// What has no look gets this one.
  StyledLine with_default(std::string_view look) const;

  /// For the terminal, with no line end.
  std::string bytes(bool is_styled) const;

 private:
  struct Cell {
    std::string text;  ///< A character, and those of no width after it.
    std::string look;
    std::size_t width;
  };

  StyledLine part(std::size_t start, std::size_t end) const;
  std::size_t row_end(std::size_t start, std::size_t columns) const;

  std::vector<Cell> cells_;
};

using StyledLines = std::vector<StyledLine>;

/// A line for each of `text`'s.
StyledLines styled_lines(std::string_view text, std::string_view look = {});

/// Whether a row must not start with this wide character.
bool is_closing_mark(std::string_view character);

}  // namespace tenon::cli
