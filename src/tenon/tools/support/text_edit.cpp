#include "tenon/tools/support/text_edit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tenon/core/diff.hpp"
#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_match.hpp"

namespace tenon {
namespace {

/// Runs of ASCII letters and digits, and single other characters.
std::vector<std::string_view> split_tokens(std::string_view text) {
  const auto in_word = [](unsigned char c) { return c < 0x80U && std::isalnum(c) != 0; };
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const auto word =
        static_cast<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
    tokens.push_back(text.substr(0, word > 0 ? word : first_character(text).size));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

/// Whether a token that both sides have is there by coincidence: the file's own form of it would be
/// wrong in the new text. `old_rest` and `new_rest` start with it.
bool is_coincidence(const std::vector<DiffPiece>& script, std::size_t at, std::string_view old_rest,
                    std::string_view new_rest) {
  const auto ends_line = [](std::string_view rest) {
    const std::string_view near = head_bytes(rest, 200);  // This is asked for each token.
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

void add_token_changes(std::vector<DiffPiece>& whole, std::string_view before,
                       std::string_view after) {
  const std::vector<DiffPiece> script = edit_script(split_tokens(before), split_tokens(after));
  for (std::size_t at = 0; at < script.size(); ++at) {
    const auto [mark, text] = script[at];
    const bool replaced = mark == ' ' && is_coincidence(script, at, before, after);
    whole.push_back({replaced ? '-' : mark, text});
    if (replaced) whole.push_back({'+', text});
    if (mark != '+') before.remove_prefix(text.size());
    if (mark != '-') after.remove_prefix(text.size());
  }
}

/// By lines first, so that a line that stays keeps its own end; then within the changed lines.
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

  /// `on_change` is told where the text is touched.
  void replace(Span span, const std::function<void(std::size_t)>& on_change = {}) {
    const auto offsets = align(old_, text_.substr(span.start, span.end - span.start), likeness_);
    copy_to(span.start);
    std::size_t in_old = 0;
    for (const DiffPiece& piece : script_) {
      if (piece.mark != ' ' && on_change) on_change(copied_);
      if (piece.mark == '+') {
        result_ += uses_crlf_at(copied_) ? with_crlf(piece.text) : std::string(piece.text);
        continue;
      }
      in_old += piece.text.size();
      if (piece.mark == ' ') copy_to(span.start + offsets[in_old]);
      copied_ = span.start + offsets[in_old];
    }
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

  /// How the line at `offset` ends, or the one before it if that is the last and has no end.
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
  throw ToolError(fmt::format("This edit might split a character. {} Nothing was changed.",
                              wrong_encoding_notice(file.name, file.encoding)));
}

[[noreturn]] void throw_ambiguous(const TextFile& file, const std::vector<Span>& found,
                                  bool loose) {
  constexpr std::size_t kMaxShown = 20;
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(found.size(), kMaxShown); ++i) {
    const std::string_view before = std::string_view(file.text).substr(0, found[i].start);
    lines.push_back(std::to_string(std::ranges::count(before, '\n') + 1));
  }
  throw ToolError(fmt::format(
      "old_text {} {} times in {}, at lines {}{}. {}", loose ? "almost matches" : "occurs",
      found.size(), file.name, fmt::join(lines, ", "), found.size() > kMaxShown ? " and more" : "",
      loose ? "Copy it exactly, with lines round it." : "Add lines round it, or set replace_all."));
}

/// As classic Mac OS did, and some spreadsheets still do.
bool ends_lines_with_cr(std::string_view text) {
  return !contains(text, "\n") && contains(text, "\r");
}

/// Nothing if the old text is not there.
std::optional<EditedText> try_edit(const TextFile& file, std::string_view text, const Edit& edit,
                                   Likeness likeness) {
  const bool loose = likeness == Likeness::loose;
  const std::vector<Span> found =
      find_occurrences(text, edit.old_text, likeness, !edit.replace_all);
  if (found.empty()) return std::nullopt;
  if (found.size() > 1 && (loose || !edit.replace_all)) throw_ambiguous(file, found, loose);
  Splicer splicer(text, edit.old_text, edit.new_text, likeness);
  const auto on_change = [&](std::size_t offset) {
    if (!file.decoded) require_character_start(file, offset);
  };
  for (const Span span : found) splicer.replace(span, on_change);
  return EditedText{splicer.finish(), found.size(), loose};
}

/// A model can't see that a file's last line has no end, and gives it one.
std::optional<EditedText> try_edit_of_last_line(const TextFile& file, const Edit& edit) {
  if (file.text.ends_with('\n') || !edit.old_text.ends_with('\n')) return std::nullopt;
  const std::string ended = file.text + with_line_ends_of(file.text, "\n", true);
  std::optional<EditedText> edited = try_edit(file, ended, edit, Likeness::loose);
  if (edited && edited->text.ends_with('\n')) {
    edited->text.resize(edited->text.size() - (edited->text.ends_with("\r\n") ? 2 : 1));
  }
  return edited;
}

/// To spare itself escapes in JSON, a small model writes ' for each ". That is undone only if the
/// edit neither adds nor removes one.
std::optional<EditedText> try_edit_in_double_quotes(const TextFile& file, const Edit& edit) {
  const auto quotes = [](std::string_view text) { return std::ranges::count(text, '\''); };
  if (quotes(edit.old_text) != quotes(edit.new_text) || contains(edit.new_text, "\""))
    return std::nullopt;
  const std::string old_text = replace_all(std::string(edit.old_text), "'", "\"");
  const std::string new_text = replace_all(std::string(edit.new_text), "'", "\"");
  std::optional<EditedText> edited =
      try_edit(file, file.text, {old_text, new_text}, Likeness::exact);
  if (edited) edited->loose = true;
  return edited;
}

}  // namespace

EditedText apply_edit(const TextFile& file, const Edit& edit) {
  if (edit.old_text.empty()) throw ToolError("old_text is empty. Give the text to replace.");
  std::string old_text = with_lf(edit.old_text);
  std::string new_text = with_lf(edit.new_text);
  if (ends_lines_with_cr(file.text)) {
    std::ranges::replace(old_text, '\n', '\r');
    std::ranges::replace(new_text, '\n', '\r');
  }
  if (old_text == new_text) {
    throw ToolError(
        "old_text and new_text are the same, line ends aside, so nothing would change.");
  }
  const Edit plain{old_text, new_text, edit.replace_all};
  std::optional<EditedText> edited = try_edit(file, file.text, plain, Likeness::exact);
  if (!edited) edited = try_edit(file, file.text, plain, Likeness::loose);
  if (!edited) edited = try_edit_of_last_line(file, plain);
  if (!edited) edited = try_edit_in_double_quotes(file, plain);
  if (edited) return std::move(*edited);
  throw ToolError(fmt::format("old_text is not in {}. Copy it exactly from the file. {}", file.name,
                              closest_lines(file.text, old_text)));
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
