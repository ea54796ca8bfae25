// What tenon reads from pages, notebooks, instruction files and the output of commands.
#include "support.hpp"
#include "tenon/core/plain_output.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/media/exif.hpp"
#include "tenon/tools/media/notebook.hpp"
#include "tenon/tools/support/instruction_text.hpp"
#include "tenon/tools/support/lost_lines.hpp"
#include "tenon/tools/web/html_markdown.hpp"
#include "tenon/tools/web/page_charset.hpp"

namespace tenon::fuzz {

void web_page(std::string_view input) {
  try {
    const std::string text = decode_page(input, "text/html");
    require(is_valid_utf8(html_to_markdown(text, "http://site.test/a/b")), "a page is valid text");
  } catch (const ToolError&) {  // It is nested too deeply.
  }
}

void documents(std::string_view input) {
  exif_orientation(input);
  PlainOutput output;
  std::string pieces;
  for (const std::string_view piece : byte_pieces(input)) pieces += output.add(piece);
  pieces += output.finish();
  require(!contains(pieces, "\x1b"), "plain output has no escape");
  require(input.size() > PlainOutput::kHeldBytes || pieces == PlainOutput::of(input),
          "pieces do not matter");
  require(without_block_comments(input).size() <= input.size(), "removing comments adds nothing");
  for (const std::string& path : imports_in(input)) require(!path.empty(), "an import has a path");

  const Edit edit{take_section(input), take_section(input)};
  find_placeholder(input, edit.new_text);
  require(lost_lines(input, input).count == 0, "the same text loses nothing");
  const bool is_notebook = read_notebook(input).has_value();
  try {
    if (const auto result = edit_notebook({"a.ipynb", {}, std::string(input)}, edit))
      require(is_notebook && read_notebook(result->edited.text).has_value(), "it stays a notebook");
  } catch (const ToolError&) {  // No match.
  }
}

}  // namespace tenon::fuzz
