#pragma once

#include "tenon/cli/terminal/code_lines.hpp"
#include "tenon/cli/terminal/styled_text.hpp"

namespace tenon::cli {

/// Renders Markdown as it arrives. A line is final at its end, and a table or a block of code at
/// its last row, so that nothing that has scrolled away needs to change. Not thread-safe.
class MarkdownStream {
 public:
  /// A longer line, or table, is cut into pieces of this size.
  static constexpr std::size_t kMaxPendingBytes = 20'000;

  /// With a `look`, the text is not Markdown, and is only wrapped.
  explicit MarkdownStream(std::string_view look = {}, Highlighter highlight = {})
      : look_(look), highlight_(std::move(highlight)) {}

  /// These return the lines that have become final.
  StyledLines add(std::string_view fragment, std::size_t columns);
  StyledLines finish(std::size_t columns);

  /// The rest, as it would look if the text ended here.
  StyledLines pending(std::size_t columns) const;

 private:
  void end_line(std::string_view line, std::size_t columns, StyledLines& done);
  bool toggles_fence(std::string_view line);
  void end_table(std::size_t columns, StyledLines& done);
  void end_code(StyledLines& done);

  std::string_view look_;
  Highlighter highlight_;
  std::string language_;
  std::string code_;
  std::string line_;
  std::string table_;
  std::string fence_;  ///< The mark of the open code block, if there is one.
  bool has_started_ = false;
};

}  // namespace tenon::cli
