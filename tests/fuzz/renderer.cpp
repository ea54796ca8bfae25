// The input is a model's Markdown. Its size chooses the terminal's width.
#include "support.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/cli/terminal/markdown_stream.hpp"
#include "tenon/core/text.hpp"

namespace tenon::fuzz {
namespace {

using cli::StyledLine;
using cli::StyledLines;

bool is_inert(std::string_view text, std::u32string_view allowed = {}) {
  constexpr std::u32string_view kDirections = U"\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068";
  for (; !text.empty(); text.remove_prefix(first_character(text).size)) {
    const auto [code, size, valid] = first_character(text);
    const bool steers = code < ' ' || (code >= 0x7F && code <= 0x9F) ||
                        kDirections.find(code) != std::u32string_view::npos;
    if (!valid || (steers && allowed.find(code) == std::u32string_view::npos)) return false;
  }
  return true;
}

std::string without_styles(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t end =
        bytes.starts_with("\x1b[") ? bytes.find_first_not_of("0123456789;", 2) : 0;
    const bool is_style = end > 0 && end < bytes.size() && bytes[end] == 'm';
    if (!is_style) text += bytes.front();
    bytes.remove_prefix(is_style ? end + 1 : 1);
  }
  return text;
}

std::string checked_bytes(const StyledLines& lines, std::size_t columns) {
  std::string all;
  for (const StyledLine& line : lines) {
    const std::string plain = line.bytes(false);
    const std::string styled = line.bytes(true);
    require(is_inert(plain), "nothing in the text steers the terminal");
    require(without_styles(styled) == plain, "styles are the only escapes");
    require(line.clipped(columns).width() <= columns, "a clipped line fits");
    all += styled + "\n";
  }
  return all;
}

std::string rendered(const std::vector<std::string_view>& pieces, std::size_t columns) {
  cli::MarkdownStream stream;
  std::string shown;
  for (const std::string_view piece : pieces)
    shown += checked_bytes(stream.add(piece, columns), columns);
  return shown + checked_bytes(stream.finish(columns), columns);
}

std::string joined_rows(const StyledLines& rows, std::size_t columns) {
  std::string text;
  for (const StyledLine& row : rows) {
    require(row.width() <= columns, "a row fits");
    text += row.bytes(false);
  }
  return text;
}

void check_layout(const StyledLine& line, std::size_t columns) {
  std::string text = line.bytes(false);
  std::string wrapped = joined_rows(line.wrapped(columns, 6), columns);
  std::erase(text, ' ');
  std::erase(wrapped, ' ');
  require(wrapped == text, "wrapping loses only spaces");
}

}  // namespace

void renderer(std::string_view input) {
  constexpr std::size_t kNarrowest = 3;  // What screen_size leaves for text.
  const std::size_t columns = kNarrowest + input.size() % 80;
  const std::string whole = rendered({input}, columns);
  if (input.size() <= cli::MarkdownStream::kMaxPendingBytes)
    require(whole == rendered(byte_pieces(input), columns), "the pieces make no difference");
  check_layout(StyledLine(input), columns);
  checked_bytes(cli::diff_lines(input), columns);
  require(is_inert(cli::printable(input), U"\n\t"), "printable text is inert");
}

}  // namespace tenon::fuzz
