#include "tenon/cli/terminal/markdown_stream.hpp"

#include <algorithm>
#include <utility>

#include "tenon/cli/terminal/markdown_line.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

StyledLines MarkdownStream::add(std::string_view fragment, std::size_t columns) {
  StyledLines done;
  for (const std::string_view piece : split_lines(fragment)) {
    line_ += piece;
    if (line_.ends_with('\n') || line_.size() > kMaxPendingBytes)
      end_line(std::exchange(line_, {}), columns, done);
  }
  return done;
}

StyledLines MarkdownStream::finish(std::size_t columns) {
  StyledLines done;
  if (!line_.empty()) end_line(line_, columns, done);
  end_table(columns, done);
  end_code(done);
  *this = MarkdownStream(look_, highlight_);
  return done;
}

StyledLines MarkdownStream::pending(std::size_t columns) const {
  MarkdownStream copy = *this;
  copy.highlight_ = {};
  return copy.finish(columns);
}

/// It is left to the terminal to wrap, so that it can be copied.
void MarkdownStream::end_code(StyledLines& done) {
  const std::string code = std::exchange(code_, {});
  std::optional<StyledLines> lines = code_lines(code, language_, highlight_);
  std::ranges::move(lines ? *lines : styled_lines(code, style::kCyan), std::back_inserter(done));
}

void MarkdownStream::end_line(std::string_view line, std::size_t columns, StyledLines& done) {
  if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  has_started_ = has_started_ || !is_blank(line);
  if (!has_started_) return;
  const std::string_view bare = trim(line);
  const bool is_markdown = look_.empty() && fence_.empty();
  if (is_markdown &&
      (bare.starts_with('|') || (contains(bare, " | ") && !trim(table_).starts_with('|'))) &&
      table_.size() < kMaxPendingBytes) {
    table_.append(line).push_back('\n');
    return;
  }
  end_table(columns, done);
  if (look_.empty() && toggles_fence(bare)) return end_code(done);
  if (!fence_.empty()) {
    code_.append(line).push_back('\n');
    if (language_.empty() || code_.size() > kMaxPendingBytes) end_code(done);
  } else {
    // md4c takes a lone CR for a line end, and it must be shown.
    const std::string shown = replace_all(std::string(line), "\r", "\\\\x0d");
    std::ranges::move(
        is_markdown ? render_line(shown, columns) : StyledLine(line, look_).wrapped(columns),
        std::back_inserter(done));
  }
}

bool MarkdownStream::toggles_fence(std::string_view line) {
  const std::size_t list_mark = line.find_first_not_of("-*+0123456789. ");
  if (fence_.empty()) line.remove_prefix(std::min(line.size(), list_mark));
  if (!line.starts_with("```") && !line.starts_with("~~~")) return false;
  const std::string_view mark = line.substr(0, line.find_first_not_of(line.front()));
  if (fence_.empty() && !contains(line.substr(mark.size()), "`")) {
    fence_ = mark;
    language_ = split_first_word(trim(line.substr(mark.size()))).first;
    return true;
  }
  if (fence_.empty() || mark != line || !mark.starts_with(fence_)) return false;
  fence_.clear();
  return true;
}

void MarkdownStream::end_table(std::size_t columns, StyledLines& done) {
  const std::string text = std::exchange(table_, {});
  StyledLines table = render_table(text, columns);
  std::ranges::move(table, std::back_inserter(done));
  if (!table.empty()) return;
  for (const std::string_view line : split_lines(text)) {
    std::ranges::move(render_line(line.substr(0, line.size() - 1), columns),
                      std::back_inserter(done));
  }
}

}  // namespace tenon::cli
