// UTF-8 text. All functions are pure; a returned view points into its argument.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon {

inline constexpr std::string_view kReplacementMark = "\xEF\xBF\xBD";
inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

struct Character {
  char32_t code;  ///< U+FFFD for a byte that starts no character.
  std::size_t size;
  bool valid;
};

/// `text` must not be empty.
Character first_character(std::string_view text);

std::size_t count_characters(std::string_view text);

bool is_ascii(std::string_view text);
bool is_valid_utf8(std::string_view text);

/// Replaces each byte that is not part of a character with U+FFFD.
std::string make_valid_utf8(std::string_view text);

/// The longest start, or end, of at most `max_bytes` that splits no character.
std::string_view head_bytes(std::string_view text, std::size_t max_bytes);
std::string_view tail_bytes(std::string_view text, std::size_t max_bytes);

/// `text`, or its first `max_bytes` and "...".
std::string abbreviate(std::string_view text, std::size_t max_bytes);

/// `text`, or its start and end with `mark` between them, in `max_bytes` if the mark fits in that.
std::string keep_ends(std::string_view text, std::size_t max_bytes, std::string_view mark);

/// True if there is nothing but white space, in Unicode's sense.
bool is_blank(std::string_view text);

std::string_view trim(std::string_view text);
std::string_view trim_start(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string ascii_lower(std::string_view text);

/// For comparing names in any letter case.
std::string fold_case(std::string_view text);

/// The same for names that look alike: in Unicode's form NFC, with every kind of space as U+0020.
std::string visible_form(std::string_view text);

bool contains(std::string_view text, std::string_view part);

/// Whether the text has `word` with no ASCII letter, digit or `_` beside it. Neither may a byte be
/// there that `joins` accepts. An empty word is never found.
bool has_word(std::string_view text, std::string_view word, bool (*joins)(char) = nullptr);

/// `from` must not be empty.
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// The parts between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Each line with its line end. The last may lack one.
std::vector<std::string_view> split_lines(std::string_view text);

/// Whether `word` is one of `words`, which are separated by spaces. An empty word never is.
bool is_in_list(std::string_view word, std::string_view words);

/// The backticks that can enclose `code` in Markdown: more than it has in a row, and `least` or
/// more.
std::string fence_for(std::string_view code, std::size_t least = 3);

/// `word` as a POSIX shell reads it back: bare if it can be, else in single quotes.
std::string shell_quote(std::string_view word);

/// "1 line", "2 lines".
std::string count_of(std::size_t count, std::string_view noun);

/// "512 bytes", "269 MB", "2.5 GB".
std::string human_size(std::size_t bytes);

template <class Parts>
std::string join(const Parts& parts, std::string_view separator) {
  std::string text;
  std::string_view gap;
  for (const auto& part : parts) text.append(std::exchange(gap, separator)).append(part);
  return text;
}

/// The first `count` items with semicolons between them, and how many more there are.
std::string first_few(const std::vector<std::string>& items, std::size_t count);

/// The first word, and the trimmed rest. A full-width space separates them too.
std::pair<std::string_view, std::string_view> split_first_word(std::string_view text);

}  // namespace tenon
