// The input's sections are the file, the old text and the new text.
#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_edit.hpp"
#include "tenon/tools/support/text_match.hpp"

namespace tenon::fuzz {
namespace {

/// What even a loose match must get right.
std::string letters_of(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isalnum(c) == 0; });
  return text;
}

std::string plainly_replaced(std::string_view text, const std::vector<Span>& spans,
                             std::string_view new_text) {
  std::string result;
  std::size_t copied = 0;
  for (const Span span : spans) {
    require(copied <= span.start && span.start < span.end && span.end <= text.size(),
            "the matches are in order, and inside the file");
    result.append(text.substr(copied, span.start - copied)).append(new_text);
    copied = span.end;
  }
  return result.append(text.substr(copied));
}

bool has_lone_return(std::string_view text) { return contains(with_lf(text), "\r"); }

void check_edited(const TextFile& file, const Edit& edit, const EditedText& edited) {
  require(!file.decoded || is_valid_utf8(edited.text), "UTF-8 stays UTF-8");
  require(edit.replace_all || edited.replacements == 1, "one place is changed, unless all may be");
  const std::string_view text = file.text;
  if (contains(text, "\r") && !contains(text, "\n")) return;  // The edit's LFs then stand for CRs.
  const std::vector<Span> spans = find_occurrences(
      text, with_lf(edit.old_text), edited.loose ? Likeness::loose : Likeness::exact, false);
  if (spans.empty()) return;  // It took a line end more, or other quotes.
  require(spans.size() == edited.replacements, "each match is counted");
  const std::string expected = plainly_replaced(text, spans, edit.new_text);
  require(edited.text.starts_with(text.substr(0, spans.front().start)) &&
              edited.text.ends_with(text.substr(spans.back().end)),
          "the bytes round the matches are left alone");
  require(letters_of(edited.text) == letters_of(expected), "the new words are in the old's place");
  if (edited.loose || has_lone_return(text) || has_lone_return(edit.new_text)) return;
  require(with_lf(edited.text) == with_lf(expected), "an exact edit is a plain replacement");
}

void check_edit(const TextFile& file, const Edit& edit) {
  try {
    file.require_writable(std::string(edit.old_text).append(edit.new_text));
    check_edited(file, edit, apply_edit(file, edit));
  } catch (const ToolError& error) {
    require(!file.decoded || is_valid_utf8(error.what()), "a refusal is UTF-8");
  }
}

}  // namespace

void edit(std::string_view input) {
  const std::string_view bytes = take_section(input);
  const TextFile file{"file", {}, std::string(bytes), is_valid_utf8(bytes)};
  const std::string old_text = make_valid_utf8(take_section(input));
  const std::string new_text = make_valid_utf8(input);
  for (const bool all : {false, true}) check_edit(file, {old_text, new_text, all});

  if (has_lone_return(new_text)) return;
  require(with_lf(with_line_ends_of(bytes, new_text, false)) == with_lf(new_text),
          "new content differs only in its line ends");
}

}  // namespace tenon::fuzz
