#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/plain_output.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/media/image_results.hpp"
#include "tenon/tools/media/notebook.hpp"
#include "tenon/tools/media/pdf.hpp"
#include "tenon/tools/model_help/function_lines.hpp"
#include "tenon/tools/model_help/model_help.hpp"
#include "tenon/tools/support/excerpt.hpp"
#include "tenon/tools/support/existing_path.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/source_file.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Models write one page as a number, and several as a string or as a list.
struct Pages {
  std::string text;
};

template <>
struct Argument<Pages> {
  static Json schema() { return Argument<std::string>::schema(); }
  static Pages parse(std::string_view /*name*/, const Json& value) {
    std::vector<std::string> ranges;
    for (const Json& item : value)
      ranges.push_back(item.is_string() ? item.get<std::string>() : to_text(item));
    return {join(ranges, ",")};
  }
};

}  // namespace tenon

namespace tenon::tools {
namespace {

struct ReadArgs {
  Path path;
  std::optional<Positive> offset;
  std::optional<Positive> limit;
  std::optional<Positive> max_chars;
  std::optional<Positive> column;
  std::optional<std::string> encoding;
  std::optional<bool> line_numbers;
  std::optional<Pages> pages;
  std::optional<bool> raw;
};

ExcerptRequest excerpt_request(const ReadArgs& args) {
  ExcerptRequest request{{value_or(args.offset, 1), value_or(args.column, 1)}};
  if (args.limit) request.lines = args.limit->value;
  if (args.max_chars) request.characters = args.max_chars->value;
  request.numbers_lines = args.line_numbers.value_or(false);
  return request;
}

/// A small model can write such a part again as if it were a file, and the write is merged.
bool asks_for_one_function(const ToolEnvironment& env, const ReadArgs& args,
                           const Context& context) {
  if (!env.profile.partial_writes || !context.is_for_model || !args.offset || !args.limit ||
      args.column || args.max_chars || args.line_numbers.value_or(false))
    return false;
  return std::ranges::any_of(functions_in(env, args.path.text), [&](const FunctionLines& one) {
    return one.first == args.offset->value && one.count == args.limit->value;
  });
}

std::string read_text(ToolEnvironment& env, const Place& place, Fd file, const ReadArgs& args,
                      const Context& context) {
  const std::string name = place.name();
  seek_to(file.get(), 0);
  TextStream stream(std::move(file), name, env.encoding_for(args.encoding));
  ExcerptRequest request = excerpt_request(args);
  request.stands_alone = asks_for_one_function(env, args, context);
  Excerpt excerpt{"", {}, true};
  if (stream.peek().empty())
    add_notice(context, fmt::format("[{} is empty.]", name));
  else
    excerpt = take_excerpt(stream, request, context);
  if (!stream.clean() && contains(excerpt.text, kReplacementMark)) {
    const std::string problem = wrong_encoding_notice(name, stream.encoding());
    if (context.is_inner) throw ToolError(problem);  // Another tool would get no notice.
    add_notice(context, fmt::format("\n[{}]", problem));
  }
  if (place.area->access == Access::write)
    env.seen.remember(name, stream.fd(), excerpt.is_whole ? SeenFiles::kWhole : excerpt.bytes);
  context.facts().shows_short_code = env.profile.partial_writes &&
                                     (excerpt.is_whole || request.stands_alone) &&
                                     is_source_file(name) && is_short_code(excerpt.text);
  const bool is_log_of_job = place.area->root() == env.areas.outputs();
  return is_log_of_job && context.is_for_model ? PlainOutput::of(excerpt.text) : excerpt.text;
}

Excerpt show_document(const Document& document, const ReadArgs& args, const Context& context) {
  TextStream stream(memory_file(replace_all(document.text, {"\0", 1}, " ")), args.path.text, "");
  Excerpt excerpt = take_excerpt(stream, excerpt_request(args), context);
  add_notice(context, document.notice + (context.facts().cut ? document.notice_for_a_part : ""));
  for (const Document::Figure& figure : document.figures) {
    if (figure.offset >= excerpt.bytes.start && figure.offset < excerpt.bytes.end)
      context.attach({ResultPart::Kind::image, figure.bytes, figure.media_type});
  }
  return excerpt;
}

std::string read_cells(ToolEnvironment& env, const Place& place, Fd file, const ReadArgs& args,
                       const Context& context) {
  seek_to(file.get(), 0);
  const std::optional<Document> cells =
      read_notebook(TextFile::load(file.get(), place.name(), args.encoding.value_or("")).text);
  if (!cells) {
    std::string text = read_text(env, place, std::move(file), args, context);
    add_notice(context, "\n[This is not a valid notebook of format 4, so it is shown as text.]");
    return text;
  }
  Excerpt excerpt = show_document(*cells, args, context);
  // A part of the cells is no part of the JSON, so it counts as one byte.
  env.seen.remember(place.name(), file.get(), excerpt.is_whole ? SeenFiles::kWhole : Span{0, 1});
  return std::move(excerpt.text);
}

std::string read_any(ToolEnvironment& env, const ReadArgs& args, const Context& context) {
  const Place place = env.areas.for_reading(args.path.text);
  Fd file = place.open_file();
  if (args.raw.value_or(false)) return read_text(env, place, std::move(file), args, context);
  const std::string start = read_from_start(file.get(), 1024);
  const auto bytes_up_to = [&](std::size_t limit) {
    const std::size_t size = status_of(file.get()).size;
    if (size > limit)
      throw tool_error("{} has {}, and the limit is {}.", place.name(), human_size(size),
                       human_size(limit));
    return read_from_start(file.get(), size);
  };
  if (is_pdf(start))
    return show_document(read_pdf(env, bytes_up_to(kMaxPdfBytes), args.pages.value_or(Pages()).text,
                                  context.stop),
                         args, context)
        .text;
  if (is_image(start)) {
    attach_image(context, bytes_up_to(kMaxImageFileBytes), env.sandbox.helper());
    return "";
  }
  return is_notebook_name(place.name()) ? read_cells(env, place, std::move(file), args, context)
                                        : read_text(env, place, std::move(file), args, context);
}

void adapt_line_range(Json& arguments) {
  if (member(arguments, "offset") == 0) arguments.erase("offset");
  const std::int64_t first = std::max<std::int64_t>(1, integer_member(arguments, "offset"));
  const std::int64_t last = integer_member(arguments, "end_line");
  if (last < first || arguments.contains("limit")) return;
  arguments.erase("end_line");
  arguments["limit"] = last - first + 1;
}

}  // namespace

std::optional<Tool> read_file(ToolEnvironment& env) {
  using Args = ReadArgs;
  Tool tool =
      make_tool("read_file", "Read a text file, an image, a PDF or a notebook.",
                {reads("path", &Args::path).also(file_aliases()),
                 arg("offset", &Args::offset, "First line, from 1").also({"start_line"}),
                 arg("limit", &Args::limit, "Number of lines").also({"max_lines", "num_lines"}),
                 arg("max_chars", &Args::max_chars),
                 arg("column", &Args::column, "Where in the first line to start, from 1"),
                 arg("encoding", &Args::encoding, "If not UTF-8, such as GBK"),
                 arg("line_numbers", &Args::line_numbers),
                 arg("pages", &Args::pages, "Of a PDF, such as 2-5"),
                 arg("raw", &Args::raw, "A notebook's JSON")},
                [&](const Args& args, Context& context) { return read_any(env, args, context); });
  tool.aliases = {"read", "view", "view_file", "view_image"};
  tool.adapt_arguments = adapt_line_range;
  tool.brief = {"Read a text file.", {"line_numbers", "pages", "raw"}};
  tool.spec.guided = {"Show a file."};
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
