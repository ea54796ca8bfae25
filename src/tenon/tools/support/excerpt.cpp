#include "tenon/tools/support/excerpt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/notices.hpp"

namespace tenon {
namespace {

void skip_lines(TextStream& stream, std::size_t wanted, const std::stop_token& stop) {
  std::size_t lines = 0;
  for (bool in_line = false; lines + 1 < wanted || stream.peek().empty();) {
    throw_if_stopped(stop);
    const std::string_view piece = stream.peek();
    if (piece.empty()) {
      throw tool_error("offset {} is past the end: the file has {}.", wanted,
                       count_of(lines + (in_line ? 1 : 0), "line"));
    }
    const std::size_t end = piece.find('\n');
    in_line = end == std::string_view::npos;
    stream.consume(in_line ? piece.size() : end + 1);
    lines += in_line ? 0 : 1;
  }
}

void skip_columns(TextStream& stream, TextPosition wanted, const std::stop_token& stop) {
  for (std::size_t column = 1; column < wanted.column; ++column) {
    throw_if_stopped(stop);
    const std::string_view piece = stream.peek();
    if (piece.empty() || piece.front() == '\n') {
      throw tool_error("column {} is past the end of line {}, which has {}.", wanted.column,
                       wanted.line, count_of(column - 1, "character"));
    }
    stream.consume(first_character(piece).size);
  }
}

/// Up to `most` characters of ASCII within a line, or else one character of any
/// kind. And how many that is.
std::pair<std::string_view, std::size_t> next_run(std::string_view text, std::size_t most) {
  const auto* end = std::find_if(text.begin(), text.begin() + std::min(most, text.size()),
                                 [](unsigned char c) { return c >= 0x80U || c == '\n'; });
  const std::string_view run(text.begin(), end);
  if (run.empty()) return {text.substr(0, first_character(text).size), 1};
  return {run, run.size()};
}

struct ExcerptEnd {
  TextPosition next;
  std::size_t stream_offset;
  std::size_t text_size;
};

class ExcerptReader {
 public:
  ExcerptReader(TextStream& stream, const ExcerptRequest& request, const Context& context)
      : stream_(stream), request_(request), context_(context), at_(request.start) {}

  Excerpt read() {
    const std::size_t start = stream_.offset();
    const ExcerptEnd end = take_text();
    text_.resize(end.text_size);
    const bool has_more = end.stream_offset < stream_.offset() || !stream_.peek().empty();
    context_.facts().cut = has_more && !has_all_that_was_asked_;
    // A script joins the parts until one has no notice.
    const bool is_part = has_more || (start > 0 && context_.is_for_model);
    if (is_part && (context_.facts().cut || !request_.stands_alone))
      add_notice(context_, notice_for(end.next, has_more));
    return {std::move(text_), {start, end.stream_offset}, start == 0 && !has_more};
  }

 private:
  /// Where the room runs out, it ends after the last whole line, if there is one.
  ExcerptEnd take_text() {
    const std::size_t room = context_.max_result_bytes - kNoticeRoom;
    std::size_t lines =
        request_.lines.value_or(context_.default_limit(ExcerptRequest::kDefaultLines));
    std::size_t characters = request_.characters.value_or(SIZE_MAX);
    std::optional<ExcerptEnd> line_end;
    while (lines > 0 && characters > 0 && !stream_.peek().empty()) {
      if (text_.size() >= room) return line_end.value_or(here());
      if (request_.numbers_lines && (text_.empty() || at_.column == 1))
        text_ += fmt::format("{}\t", at_.line);
      const auto [run, count] =
          next_run(stream_.peek(), std::min(characters, room - std::min(room, text_.size())));
      text_ += run;
      characters -= count;
      stream_.consume(run.size());
      at_ =
          run == "\n" ? TextPosition{at_.line + 1, 1} : TextPosition{at_.line, at_.column + count};
      if (at_.column > 1) continue;
      --lines;
      line_end = here();
    }
    has_all_that_was_asked_ = characters == 0 || request_.lines.has_value();
    return here();
  }

  ExcerptEnd here() const { return {at_, stream_.offset(), text_.size()}; }

  /// Consumes the stream. A huge file is measured in bytes, which costs nothing.
  std::string total_size() {
    if (const std::size_t size = status_of(stream_.fd()).size; size > kMaxTextFileBytes)
      return "a file of " + human_size(size);
    std::size_t line_ends = at_.line - 1;
    bool is_in_line = at_.column > 1;
    for (std::string_view piece; !(piece = stream_.peek()).empty(); stream_.consume(piece.size())) {
      line_ends += static_cast<std::size_t>(std::ranges::count(piece, '\n'));
      is_in_line = !piece.ends_with('\n');
    }
    return std::to_string(line_ends + (is_in_line ? 1 : 0));
  }

  std::string notice_for(TextPosition next, bool has_more) {
    const std::string rest =
        fmt::format(" For the rest, read again with offset={}{}.", next.line,
                    next.column > 1 ? fmt::format(" and column={}", next.column) : "");
    return fmt::format("\n[{}Lines {}-{} of {}.{}]", context_.facts().cut ? "Cut here. " : "",
                       request_.start.line, next.column > 1 ? next.line : next.line - 1,
                       total_size(), has_more ? rest : "");
  }

  TextStream& stream_;
  const ExcerptRequest& request_;
  const Context& context_;
  TextPosition at_;
  std::string text_;
  bool has_all_that_was_asked_ = false;
};

}  // namespace

Excerpt take_excerpt(TextStream& stream, const ExcerptRequest& request, const Context& context) {
  skip_lines(stream, request.start.line, context.stop);
  skip_columns(stream, request.start, context.stop);
  return ExcerptReader(stream, request, context).read();
}

}  // namespace tenon
