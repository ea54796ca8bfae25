#include "tenon/tools/support/text_edit.hpp"

#include <algorithm>

#include "tenon/core/diff.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/indentation.hpp"
#include "tenon/tools/support/text_match.hpp"

namespace tenon {
namespace {

/// A token is a run of ASCII letters and digits, a run of spaces and tabs, or one other character.
std::vector<std::string_view> split_tokens(std::string_view text) {
  const auto in_word = [](unsigned char c) { return c < 0x80U && std::isalnum(c) != 0; };
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const auto word =
        static_cast<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
    const std::size_t run = std::max(word, text.find_first_not_of(" \t"));
    tokens.push_back(text.substr(0, run > 0 ? run : first_character(text).size));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

/// Whether a token is one of the ASCII `marks`, or a typographic form of one.
bool is_one_of(std::string_view token, std::string_view marks) {
  const char32_t code = first_character(token).code;
  return marks.find(code < 0x80 ? static_cast<char>(code) : plain_form(code)) !=
         std::string_view::npos;
}

/// Whether the old and the new text share a token only by coincidence, so that the file's form of
/// it would be wrong in the new text. `old_rest` and `new_rest` start with the token.
bool is_coincidence(const std::vector<DiffPiece>& script, std::size_t at, std::string_view old_rest,
                    std::string_view new_rest) {
  const auto ends_line = [](std::string_view rest) {
    const std::string_view near = head_bytes(rest, 200);  // Bounded, as this runs for each token.
    return is_blank(near.substr(0, near.find('\n')));
  };
  if (script[at].text != "\n" && ends_line(old_rest) && !ends_line(new_rest)) return true;
  const auto is_new_syntax = [&](std::size_t index) {
    if (index >= script.size() || script[index].mark != '+') return false;
    const auto first = static_cast<unsigned char>(script[index].text.front());
    return first < 0x80U && std::isalnum(first) == 0;
  };
  return script[at].text != "\n" && is_new_syntax(at - 1) && is_new_syntax(at + 1);
}

/// Whether the file's trailing blanks must not be kept before the newline at `at`: the line ends in
/// a backslash or in new blanks, or all of it is new (it may end a here-document).
bool needs_exact_line_end(const std::vector<DiffPiece>& script, std::size_t at) {
  while (at > 0 && script[at - 1].mark == '-') --at;
  if (at == 0) return false;
  const auto [mark, last] = script[at - 1];
  if (last == "\\" || (mark == '+' && is_blank(last))) return true;
  while (at > 0 && script[at - 1].mark != ' ') --at;
  return mark == '+' && (at == 0 || script[at - 1].text == "\n");
}

/// Marks a shared token that may have a new role, such as a comma that was prose and is now code.
/// A loose match can't assume that the file's form of such a token is still right.
constexpr char kNewRole = '?';

void add_token_changes(std::vector<DiffPiece>& whole, std::string_view before,
                       std::string_view after) {
  constexpr std::string_view kQuoteMarks = "\"'`";
  constexpr std::string_view kSyntax = "\"'`\\$#%&*+/<=>@^|~()[]{}\n";
  const std::vector<DiffPiece> script = edit_script(split_tokens(before), split_tokens(after));
  const bool changes_quotes = std::ranges::any_of(script, [&](const DiffPiece& piece) {
    return piece.mark != ' ' && is_one_of(piece.text, kQuoteMarks);
  });
  bool syntax_changed = false;
  for (std::size_t at = 0; at < script.size(); ++at) {
    const auto [mark, text] = script[at];
    const bool has_new_role = syntax_changed || (changes_quotes && is_one_of(text, kQuoteMarks)) ||
                              (mark == ' ' && text == "\n" && needs_exact_line_end(script, at));
    if (mark == ' ' && is_coincidence(script, at, before, after)) {
      whole.insert(whole.end(), {{'-', text}, {'+', text}});
    } else {
      whole.push_back({mark == ' ' && has_new_role ? kNewRole : mark, text});
    }
    if (mark != '+') before.remove_prefix(text.size());
    if (mark != '-') after.remove_prefix(text.size());
    if (mark != ' ' && is_one_of(text, kSyntax)) syntax_changed = true;
  }
}

/// Compares lines before tokens, so that an unchanged line keeps its own line ending.
std::vector<DiffPiece> fine_script(std::string_view before, std::string_view after) {
  std::vector<DiffPiece> script;
  std::size_t removed = 0;
  std::size_t added = 0;
  const auto flush = [&](std::size_t common) {
    add_token_changes(script, before.substr(0, removed), after.substr(0, added));
    before.remove_prefix(std::exchange(removed, 0) + common);
    after.remove_prefix(std::exchange(added, 0) + common);
  };
  for (const DiffPiece& line : edit_script(split_lines(before), split_lines(after))) {
    if (line.mark == '-') removed += line.text.size();
    if (line.mark == '+') added += line.text.size();
    if (line.mark != ' ') continue;
    flush(line.text.size());
    script.push_back(line);
  }
  flush(0);
  return script;
}

/// Copies a text while changing spans of it, which must come in order.
class Splicer {
 public:
  Splicer(std::string_view text, std::string_view old_text, std::string_view new_text,
          Likeness likeness)
      : text_(text),
        old_(old_text),
        script_(fine_script(old_text, new_text)),
        likeness_(likeness) {}

  /// Calls `on_change` with each offset at which the text changes. Returns false if the span's
  /// punctuation differs from the old text's in a place where keeping it could change the meaning.
  bool replace(Span span, const std::function<void(std::size_t)>& on_change = {}) {
    const auto offsets = align(old_, text_.substr(span.start, span.end - span.start), likeness_);
    copy_to(span.start);
    std::size_t in_old = 0;
    for (const auto& [mark, token] : script_) {
      if (mark != '+') in_old += token.size();
      const std::size_t end = span.start + offsets[in_old];
      const bool is_in_doubt = mark == kNewRole && likeness_ == Likeness::loose &&
                               with_lf(text_.substr(copied_, end - copied_)) != token;
      if (is_in_doubt && !is_blank(token)) return false;
      if (mark == ' ' || (mark == kNewRole && !is_in_doubt)) {
        copy_to(end);
        continue;
      }
      if (on_change) on_change(copied_);
      if (mark != '-') result_ += uses_crlf_at(copied_) ? with_crlf(token) : std::string(token);
      copied_ = end;
    }
    return true;
  }

  std::string finish() {
    copy_to(text_.size());
    return std::move(result_);
  }

 private:
  void copy_to(std::size_t end) {
    result_ += text_.substr(copied_, end - copied_);
    copied_ = end;
  }

  /// Checks the line at `offset`, or the line before it if this one has no line ending.
  bool uses_crlf_at(std::size_t offset) {
    if (!line_end_ || *line_end_ < offset) line_end_ = text_.find('\n', offset);
    const std::size_t end = *line_end_ == std::string_view::npos ? last_line_end_ : *line_end_;
    return end != std::string_view::npos && end > 0 && text_[end - 1] == '\r';
  }

  std::string_view text_;
  std::string_view old_;
  std::vector<DiffPiece> script_;
  Likeness likeness_;
  std::string result_;
  std::size_t copied_ = 0;
  std::optional<std::size_t> line_end_;
  std::size_t last_line_end_ = text_.rfind('\n');
};

/// In GBK, GB18030, Big5 and Shift_JIS, a later byte of a character can look like ASCII.
void require_character_start(const TextFile& file, std::size_t offset) {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < file.text.size() ? static_cast<unsigned char>(file.text[at]) : 0;
  };
  const auto four_bytes_at = [&](std::size_t at) {
    return byte(at) > 0x80 && byte(at + 2) > 0x80 && byte(at + 1) - '0' < 10 &&
           byte(at + 3) - '0' < 10;
  };
  std::size_t high_bytes = 0;
  while (byte(offset - high_bytes - 1) >= 0x80) ++high_bytes;
  const bool could_follow =
      byte(offset) >= '@' || four_bytes_at(offset - 1) || four_bytes_at(offset - 3);
  if (high_bytes % 2 == 0 || !could_follow) return;
  throw tool_error("This edit might split a character. {} Nothing was changed.",
                   wrong_encoding_notice(file.name, file.encoding));
}

[[noreturn]] void throw_ambiguous(const TextFile& file, const std::vector<Span>& found,
                                  bool loose) {
  constexpr std::size_t kMaxShown = 20;
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(found.size(), kMaxShown); ++i) {
    const std::string_view before = std::string_view(file.text).substr(0, found[i].start);
    lines.push_back(std::to_string(std::ranges::count(before, '\n') + 1));
  }
  throw tool_error(
      "old_text {} {} times in {}, at lines {}{}. Include the lines around it, or set replace_all.",
      loose ? "almost matches" : "occurs", found.size(), file.name, join(lines, ", "),
      found.size() > kMaxShown ? " and more" : "");
}

/// Classic Mac OS used CR alone, and some spreadsheets still do.
bool ends_lines_with_cr(std::string_view text) {
  return !contains(text, "\n") && contains(text, "\r");
}

[[noreturn]] void throw_unsafe_match(const TextFile& file, const Edit& edit) {
  throw tool_error(
      "old_text is not in {} exactly: its quotation marks or punctuation differ, and using the "
      "file's could change what new_text means. Copy old_text exactly from the file. {}",
      file.name, closest_lines(file.text, edit.old_text));
}

/// Returns nothing if the old text is not found.
std::optional<EditedText> try_edit(const TextFile& file, std::string_view text, const Edit& edit,
                                   Likeness likeness) {
  const bool loose = likeness == Likeness::loose;
  const std::vector<Span> found =
      find_occurrences(text, edit.old_text, likeness, !edit.replace_all);
  if (found.empty()) return std::nullopt;
  if (found.size() > 1 && !edit.replace_all) throw_ambiguous(file, found, loose);
  Splicer splicer(text, edit.old_text, edit.new_text, likeness);
  const auto on_change = [&](std::size_t offset) {
    if (!file.decoded) require_character_start(file, offset);
  };
  for (const Span span : found) {
    if (!splicer.replace(span, on_change)) throw_unsafe_match(file, edit);
  }
  return EditedText{splicer.finish(), found.size(), loose};
}

/// A model can't see that a file lacks its final newline, so it may include one in the old text.
std::optional<EditedText> try_edit_of_last_line(const TextFile& file, const Edit& edit) {
  if (file.text.ends_with('\n') || !edit.old_text.ends_with('\n')) return std::nullopt;
  const std::string ended = file.text + with_line_ends_of(file.text, "\n", true);
  std::optional<EditedText> edited = try_edit(file, ended, edit, Likeness::loose);
  if (edited && edited->text.ends_with('\n')) {
    edited->text.resize(edited->text.size() - (edited->text.ends_with("\r\n") ? 2 : 1));
  }
  return edited;
}

/// Whether the new text means the same with " in place of each '. It has as many as the old text.
bool allows_double_quotes(const Edit& edit) {
  const std::vector<std::string_view> before = split(edit.old_text, '\'');
  const std::vector<std::string_view> after = split(edit.new_text, '\'');
  for (std::size_t i = 0; i < after.size(); ++i) {
    const bool is_quoted = i % 2 == 1;
    const bool is_changed = after[i] != before[i];
    // Shells, PHP, Perl, Ruby and YAML expand these only between double quotes.
    const bool expands =
        after[i].find_first_of("$`\\@") != std::string_view::npos || contains(after[i], "#{");
    if (expands && (is_quoted || is_changed)) return false;
    if (!is_quoted) continue;
    // A new pair of marks may be apostrophes, an SQL string, or a character literal as in C.
    const bool is_new_context = after[i - 1] != before[i - 1];
    if (after[i].size() == 1 ? is_new_context || before[i].size() != 1
                             : is_new_context && is_changed)
      return false;
  }
  return true;
}

/// To avoid escapes in JSON, a small model writes ' for each ". This reverses that, but only if the
/// edit neither adds nor removes a quotation mark.
std::optional<EditedText> try_edit_in_double_quotes(const TextFile& file, const Edit& edit) {
  const auto quotes = [](std::string_view text) { return std::ranges::count(text, '\''); };
  if (quotes(edit.old_text) != quotes(edit.new_text) || contains(edit.old_text, "\"") ||
      contains(edit.new_text, "\""))
    return std::nullopt;
  const std::string old_text = replace_all(std::string(edit.old_text), "'", "\"");
  const std::string new_text = replace_all(std::string(edit.new_text), "'", "\"");
  std::optional<EditedText> edited =
      try_edit(file, file.text, {old_text, new_text, edit.replace_all}, Likeness::exact);
  if (edited && !allows_double_quotes(edit)) throw_unsafe_match(file, edit);
  if (edited) edited->loose = true;
  return edited;
}

/// The whole indentation must match, since that shows how wide the model takes a tab to be.
std::optional<EditedText> try_edit_reindented(const TextFile& file, const Edit& edit) {
  const bool in_tabs = !contains(edit.old_text, "\t");
  for (const std::size_t width : {4U, 8U, 2U, 3U}) {
    const std::string old_text = reindented(edit.old_text, width, in_tabs);
    const std::string new_text = reindented(edit.new_text, width, in_tabs);
    if (old_text == edit.old_text || old_text == new_text) continue;
    const auto is_inside_indent = [&](Span span) {
      return is_blank(old_text.substr(0, 1)) && span.start > 0 &&
             contains(" \t", file.text.substr(span.start - 1, 1));
    };
    if (std::ranges::any_of(find_occurrences(file.text, old_text, Likeness::loose, false),
                            is_inside_indent))
      continue;
    if (auto edited =
            try_edit(file, file.text, {old_text, new_text, edit.replace_all}, Likeness::loose))
      return edited;
  }
  return std::nullopt;
}

}  // namespace

EditedText apply_edit(const TextFile& file, const Edit& edit) {
  if (edit.old_text.empty())
    throw ToolError(
        "old_text is empty. To add text, give the line before it as old_text. Repeat that line in "
        "new_text, and then add your text.");
  std::string old_text = with_lf(edit.old_text);
  std::string new_text = with_lf(edit.new_text);
  if (ends_lines_with_cr(file.text)) {
    std::ranges::replace(old_text, '\n', '\r');
    std::ranges::replace(new_text, '\n', '\r');
  }
  if (old_text == new_text) {
    throw ToolError(
        "old_text and new_text are the same apart from line endings, so nothing would change.");
  }
  const Edit plain{old_text, new_text, edit.replace_all};
  std::optional<EditedText> edited = try_edit(file, file.text, plain, Likeness::exact);
  if (!edited) edited = try_edit(file, file.text, plain, Likeness::loose);
  if (!edited) edited = try_edit_of_last_line(file, plain);
  if (!edited) edited = try_edit_in_double_quotes(file, plain);
  const bool differs_in_blanks = !edited && matches_but_for_blanks(file.text, old_text);
  if (differs_in_blanks) edited = try_edit_reindented(file, plain);
  if (edited) return std::move(*edited);
  if (differs_in_blanks) {
    const std::string closest = closest_lines(file.text, old_text);
    throw tool_error("old_text is not in {}: {}. Copy it exactly from the file. {}", file.name,
                     contains(closest, "\t") ? "the file has tabs, and they differ from your blanks"
                                             : "the spaces differ",
                     closest);
  }
  if (const std::string closest = closest_lines(file.text, old_text); !closest.empty())
    throw tool_error("old_text is not in {}. Copy it exactly from the file. {}", file.name,
                     closest);
  throw tool_error(
      "old_text is not in {}, and nothing there is like it. It may be in another file: use "
      "search_files.",
      file.name);
}

std::string with_line_ends_of(std::string_view old, std::string_view content, bool follows) {
  if (!contains(old, "\r\n") || contains(content, "\r\n")) return std::string(content);
  if (follows)
    return old.substr(0, old.rfind('\n')).ends_with('\r') ? with_crlf(content)
                                                          : std::string(content);
  const std::string plain = with_lf(old);
  if (with_crlf(plain) == old) return with_crlf(content);
  Splicer splicer(old, plain, content, Likeness::exact);
  splicer.replace({0, old.size()});
  return splicer.finish();
}

}  // namespace tenon
