#include <fmt/format.h>
#include <md4c.h>

#include <algorithm>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/existing_path.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

/// The size of YAML front matter, whose closing `---` would make its last line a heading.
std::size_t front_matter_size(std::string_view text) {
  if (!text.starts_with("---\n") || text.starts_with("---\n\n")) return 0;
  const std::size_t end = text.find("\n---\n", 3);
  return end == std::string_view::npos ? 0 : end + 5;
}

class HeadingCollector {
 public:
  explicit HeadingCollector(std::string_view markdown) : markdown_(markdown) {}

  std::vector<std::string> collect() {
    MD_PARSER parser{};
    parser.flags = MD_FLAG_TABLES;
    parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
      if (type == MD_BLOCK_H) of(self).level_ = static_cast<MD_BLOCK_H_DETAIL*>(detail)->level;
      return 0;
    };
    parser.leave_block = [](MD_BLOCKTYPE type, void*, void* self) {
      if (type == MD_BLOCK_H) of(self).end_heading();
      return 0;
    };
    parser.enter_span = parser.leave_span = [](MD_SPANTYPE, void*, void*) { return 0; };
    parser.text = [](MD_TEXTTYPE, const char* text, MD_SIZE size, void* self) {
      of(self).add_text({text, size});
      return 0;
    };
    const std::string_view body = markdown_.substr(front_matter_size(markdown_));
    if (md_parse(body.data(), static_cast<MD_SIZE>(body.size()), &parser, this) != 0) {
      throw ToolError("The file could not be parsed as Markdown.");
    }
    return std::move(headings_);
  }

 private:
  static HeadingCollector& of(void* self) { return *static_cast<HeadingCollector*>(self); }

  /// md4c reports no positions, but most text that it passes on points into the source.
  void add_text(std::string_view text) {
    if (level_ == 0) return;
    const bool in_source = !std::less()(text.data(), counted_) &&
                           std::less()(text.data(), markdown_.data() + markdown_.size());
    if (title_.empty() && in_source) {
      line_ += static_cast<std::size_t>(std::count(counted_, text.data(), '\n'));
      counted_ = text.data();
    }
    title_ += text == "\n" ? " " : text;
  }

  void end_heading() {
    if (!title_.empty()) {
      headings_.push_back(
          fmt::format("{}: {} {}\n", line_, std::string(level_, '#'), abbreviate(title_, 200)));
    }
    title_.clear();
    level_ = 0;
  }

  std::string_view markdown_;
  const char* counted_ = markdown_.data();  ///< How far `line_` has counted.
  std::size_t line_ = 1;
  unsigned level_ = 0;  ///< 0 outside a heading.
  std::string title_;
  std::vector<std::string> headings_;
};

std::string outline_of(ToolEnvironment& env, const std::string& given, const Context& context) {
  const Place place = env.areas.for_reading(given);
  const TextFile file = TextFile::load(place.open_file().get(), place.name(), env.encoding);
  const std::string markdown = with_lf(file.text);
  std::string text;
  for (const std::string& heading : HeadingCollector(markdown).collect()) text += heading;
  if (text.empty()) add_notice(context, fmt::format("[{} has no Markdown headings.]", file.name));
  if (!is_valid_utf8(text)) {
    add_notice(context, fmt::format("[{} is not valid {}. Read it with the `encoding` argument.]",
                                    file.name, file.encoding.name));
  }
  notice_when_cut(context,
                  "[Cut here. For the rest, search the file for the regex ^#, or read on.]");
  return text;
}

}  // namespace

std::optional<Tool> outline(ToolEnvironment& env) {
  struct Args {
    Path path;
  };
  Tool tool = make_tool(
      "outline", "List the headings of a Markdown file, with line numbers.",
      {reads("path", &Args::path).also(file_aliases())},
      [&](const Args& args, Context& context) { return outline_of(env, args.path.text, context); });
  tool.spec.guided.is_shown = false;
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
