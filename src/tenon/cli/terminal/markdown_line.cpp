#include "tenon/cli/terminal/markdown_line.hpp"

#include <fmt/format.h>
#include <md4c.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string repeated(std::string_view piece, std::size_t times) {
  return replace_all(std::string(times, ' '), " ", piece);
}

/// Outside code spans, escapes what Markdown would take for emphasis but a programmer would not:
/// 2*3*4, **/*.py and __init__.
std::string with_literal_marks(std::string_view line) {
  const auto at = [&](std::size_t index) {
    return index < line.size() ? static_cast<unsigned char>(line[index]) : ' ';
  };
  std::string kept;
  bool in_code = false;
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.size(), line.find_first_not_of(line[start], start));
    const std::string run(line.substr(start, end - start));
    const int before = at(start - 1);
    const bool is_in_term = (std::isalnum(before) != 0 && std::isalnum(at(end)) != 0) ||
                            before == '/' || at(end) == '/' ||
                            (at(end) == '.' && std::isalnum(at(end + 1)) != 0);
    const bool is_literal =
        !in_code && before != '\\' && (run == "__" || (run[0] == '*' && is_in_term));
    kept += is_literal ? repeated("\\" + run.substr(0, 1), run.size()) : run;
    in_code = in_code != (run[0] == '`');
    start = end;
  }
  return kept;
}

/// A small piece of Markdown, parsed by md4c.
class Parsed {
 public:
  explicit Parsed(std::string_view text) {
    MD_PARSER parser{};
    parser.flags =
        MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_NOHTML | MD_FLAG_NOINDENTEDCODEBLOCKS;
    parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
      return of(self).enter(type, detail);
    };
    parser.leave_block = [](MD_BLOCKTYPE type, void*, void* self) { return of(self).leave(type); };
    parser.enter_span = [](MD_SPANTYPE type, void*, void* self) { return of(self).enter(type); };
    parser.leave_span = [](MD_SPANTYPE type, void* detail, void* self) {
      return of(self).leave(type, detail);
    };
    parser.text = [](MD_TEXTTYPE, const char* piece, MD_SIZE size, void* self) {
      return of(self).add({piece, size});
    };
    md_parse(text.data(), static_cast<MD_SIZE>(text.size()), &parser, this);
  }

  StyledLine mark;  ///< Of a list item or a quotation.
  StyledLine body;
  bool is_rule = false;
  std::vector<StyledLines> rows;  ///< Of a table.
  std::vector<MD_ALIGN> alignments;

 private:
  static Parsed& of(void* self) { return *static_cast<Parsed*>(self); }

  int enter(MD_BLOCKTYPE type, void* detail) {
    if (type == MD_BLOCK_H || type == MD_BLOCK_TH) push_style(style::kBold);
    if (type == MD_BLOCK_QUOTE) mark.add("│ ", style::kDim);
    if (type == MD_BLOCK_UL) mark.add("• ");
    if (type == MD_BLOCK_OL)
      mark.add(fmt::format("{}. ", static_cast<MD_BLOCK_OL_DETAIL*>(detail)->start));
    if (type == MD_BLOCK_TR) rows.emplace_back();
    if (type == MD_BLOCK_TH) alignments.push_back(static_cast<MD_BLOCK_TD_DETAIL*>(detail)->align);
    is_rule = is_rule || type == MD_BLOCK_HR;
    return 0;
  }

  int leave(MD_BLOCKTYPE type) {
    if (type == MD_BLOCK_H || type == MD_BLOCK_TH) styles_.pop_back();
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) rows.back().push_back(std::exchange(body, {}));
    return 0;
  }

  int enter(MD_SPANTYPE type) {
    std::string_view look = style::kUnderlined;
    if (type == MD_SPAN_EM) look = style::kItalic;
    if (type == MD_SPAN_STRONG) look = style::kBold;
    if (type == MD_SPAN_CODE) look = style::kCyan;
    if (type == MD_SPAN_DEL) look = style::kStruck;
    push_style(look);
    return 0;
  }

  /// Where a link leads is always shown.
  int leave(MD_SPANTYPE type, void* detail) {
    styles_.pop_back();
    if (type != MD_SPAN_A && type != MD_SPAN_IMG) return 0;
    const MD_ATTRIBUTE& target = type == MD_SPAN_A ? static_cast<MD_SPAN_A_DETAIL*>(detail)->href
                                                   : static_cast<MD_SPAN_IMG_DETAIL*>(detail)->src;
    const std::string_view url(target.text, target.size);
    if (url != latest_) body.add(fmt::format(" ({})", url), style::kDim);
    return 0;
  }

  int add(std::string_view text) {
    latest_ = text;
    body.add(text, styles_.back());
    return 0;
  }

  /// Each character keeps its look, so that must not grow with the depth of the spans.
  void push_style(std::string_view look) {
    std::string all = styles_.back();
    if (std::ranges::count(split(all, ';'), look) == 0) all.append(all.empty() ? "" : ";") += look;
    styles_.push_back(std::move(all));
  }

  std::vector<std::string> styles_ = {""};  ///< At each depth.
  std::string latest_;
};

constexpr std::size_t kNarrowestColumn = 2;

/// Takes room from the widest columns first. There must be enough for the narrowest.
std::vector<std::size_t> column_widths(const Parsed& table, std::size_t room) {
  std::vector<std::size_t> widths(table.alignments.size(), kNarrowestColumn);
  for (const StyledLines& row : table.rows) {
    for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i) {
      widths[i] = std::max(widths[i], std::min(room, row[i].width()));
    }
  }
  while (std::accumulate(widths.begin(), widths.end(), std::size_t{0}) > room)
    --*std::ranges::max_element(widths);
  return widths;
}

StyledLine padded(const StyledLine& text, std::size_t width, MD_ALIGN alignment) {
  const std::size_t spare = width - std::min(width, text.width());
  std::size_t before = alignment == MD_ALIGN_CENTER ? spare / 2 : 0;
  if (alignment == MD_ALIGN_RIGHT) before = spare;
  return StyledLine(std::string(before, ' ')).add(text).add(std::string(spare - before, ' '));
}

void add_table_row(const Parsed& table, const StyledLines& row,
                   const std::vector<std::size_t>& widths, StyledLines& lines) {
  std::vector<StyledLines> cells;
  std::size_t height = 1;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    cells.push_back(i < row.size() ? row[i].wrapped(widths[i]) : StyledLines());
    height = std::max(height, cells.back().size());
  }
  for (std::size_t level = 0; level < height; ++level) {
    StyledLine& line = lines.emplace_back();
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (i > 0) line.add(" │ ", style::kDim);
      line.add(padded(level < cells[i].size() ? cells[i][level] : StyledLine(), widths[i],
                      table.alignments[i]));
    }
  }
}

}  // namespace

StyledLines render_line(std::string_view line, std::size_t columns) {
  const std::size_t indent = std::min(line.size(), line.find_first_not_of(" \t"));
  const Parsed parsed(with_literal_marks(line.substr(indent)));
  if (indent >= 4 && parsed.mark.width() == 0) return {StyledLine(line)};  // It may be code.
  if (parsed.is_rule)
    return {StyledLine(repeated("─", std::min<std::size_t>(columns, 40)), style::kDim)};
  StyledLine whole(line.substr(0, indent));
  const std::size_t hanging = whole.add(parsed.mark).width();
  // Such as a link's definition, which md4c does not report.
  if (parsed.mark.width() + parsed.body.width() == 0) return StyledLine(line).wrapped(columns);
  return whole.add(parsed.body).wrapped(columns, hanging);
}

StyledLines render_table(std::string_view text, std::size_t columns) {
  const std::vector<std::string_view> rows = split_lines(text);
  if (rows.size() < 2 || rows[1].find_first_not_of("|-: \t\n") != std::string_view::npos) return {};
  // Older versions of md4c want three dashes in each column, and models often write one.
  const Parsed table(with_literal_marks(fmt::format("{}{}{}", rows[0],
                                                    replace_all(std::string(rows[1]), "-", "---"),
                                                    text.substr(rows[0].size() + rows[1].size()))));
  if (table.alignments.empty() || table.rows.size() + 1 != rows.size()) return {};
  const std::size_t borders = 3 * (table.alignments.size() - 1);
  if (borders + kNarrowestColumn * table.alignments.size() > columns) return {};
  const std::vector<std::size_t> widths = column_widths(table, columns - borders);
  StyledLines lines;
  for (const StyledLines& row : table.rows) {
    add_table_row(table, row, widths, lines);
    if (&row != &table.rows.front()) continue;
    std::string rule;
    for (const std::size_t width : widths)
      rule += (rule.empty() ? "" : "─┼─") + repeated("─", width);
    lines.emplace_back(rule, style::kDim);
  }
  return lines;
}

}  // namespace tenon::cli
