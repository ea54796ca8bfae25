// Where the rows of a draft begin and end. Pure.
#pragma once

#include <string_view>
#include <vector>

namespace tenon::cli {

/// Breaks lines between words and between wide characters, and leaves no byte out. Borrows the
/// text. Positions are in bytes.
class DraftLayout {
 public:
  DraftLayout(std::string_view text, std::size_t columns);

  /// Without their line ends. There is at least one.
  const std::vector<std::string_view>& rows() const { return rows_; }
  std::size_t row_of(std::size_t position) const;
  std::size_t column_of(std::size_t position) const;
  /// The position in that row that is nearest to the column.
  std::size_t position_at(std::size_t row, std::size_t column) const;

 private:
  void add_line(std::string_view line, std::size_t columns);
  std::size_t start_of(std::size_t row) const;

  std::string_view text_;
  std::vector<std::string_view> rows_;
};

}  // namespace tenon::cli
