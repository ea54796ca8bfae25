#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/existing_path.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

struct ReadArgs {
  Path path;
  std::optional<Positive> offset;
  std::optional<Positive> limit;
  std::optional<Positive> max_chars;
  std::optional<Positive> column;
  std::optional<std::string> encoding;
};

struct Position {
  std::size_t line = 1;
  std::size_t column = 1;
};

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

void skip_columns(TextStream& stream, Position wanted, const std::stop_token& stop) {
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

/// Stops at the call's own limits, or once it has `max_bytes`.
std::string take_excerpt(TextStream& stream, const ReadArgs& args, std::size_t max_bytes) {
  constexpr std::size_t kDefaultLines = 2000;
  std::size_t lines = value_or(args.limit, kDefaultLines);
  std::size_t chars = value_or(args.max_chars, max_bytes);
  std::string text;
  while (lines > 0 && chars > 0 && text.size() < max_bytes && !stream.peek().empty()) {
    const auto [run, count] = next_run(stream.peek(), std::min(chars, max_bytes - text.size()));
    text += run;
    chars -= count;
    lines -= run.ends_with('\n') ? 1U : 0U;
    stream.consume(run.size());
  }
  return text;
}

/// `shown` starts at `at`.
std::string continuation_notice(Position at, std::string_view shown) {
  for (; !shown.empty(); shown.remove_prefix(first_character(shown).size))
    at = shown.front() == '\n' ? Position{at.line + 1, 1} : Position{at.line, at.column + 1};
  return fmt::format("\n[Cut here. For the rest, read again with offset={}{}.]", at.line,
                     at.column > 1 ? fmt::format(" and column={}", at.column) : "");
}

std::string shown_part(TextStream& stream, const std::string& name, const ReadArgs& args,
                       const Context& context) {
  if (stream.peek().empty()) {
    add_notice(context, fmt::format("[{} is empty.]", name));
    return "";
  }
  const Position start{value_or(args.offset, 1), value_or(args.column, 1)};
  skip_lines(stream, start.line, context.stop);
  skip_columns(stream, start, context.stop);
  std::string text = take_excerpt(stream, args, context.max_result_bytes);
  context.facts().cut = !stream.peek().empty();
  context.when_cut([start](std::string_view shown) { return continuation_notice(start, shown); });
  if (!stream.clean() && contains(text, kReplacementMark))
    add_notice(context, fmt::format("\n[{}]", wrong_encoding_notice(name, stream.encoding())));
  return text;
}

std::string read_text(ToolEnvironment& env, const ReadArgs& args, const Context& context) {
  const Place place = env.areas.for_reading(args.path.text);
  const std::string name = place.name();
  TextStream stream(place.open_file(), name, env.encoding_for(args.encoding));
  std::string text = shown_part(stream, name, args, context);
  if (place.area->access == Access::write) env.seen.remember(name, stream.fd());
  return text;
}

}  // namespace

std::optional<Tool> read_file(ToolEnvironment& env) {
  using Args = ReadArgs;
  Tool tool =
      make_tool("read_file", "Read a text file.",
                {reads("path", &Args::path), arg("offset", &Args::offset, "First line, from 1"),
                 arg("limit", &Args::limit, "Number of lines"), arg("max_chars", &Args::max_chars),
                 arg("column", &Args::column, "Where in the first line to start, from 1"),
                 arg("encoding", &Args::encoding, "If not UTF-8, such as GBK")},
                [&](const Args& args, Context& context) { return read_text(env, args, context); });
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
