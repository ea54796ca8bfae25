// Finds a model's text in a file. These functions do no I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

enum class Likeness {
  exact,  ///< Identical, except that LF matches CRLF.
  loose,  ///< Also ignores trailing blanks, and compares punctuation by its `plain_form`.
};

struct Span {
  std::size_t start;
  std::size_t end;
};

/// Returns the ASCII character that a typographic or full-width one stands for, or 0.
char plain_form(char32_t code);

/// Finds `wanted`, which has LF line endings, in `text`, in order. With `overlapping`, a second
/// occurrence counts even if it starts within the first.
std::vector<Span> find_occurrences(std::string_view text, std::string_view wanted,
                                   Likeness likeness, bool overlapping);

/// Maps each offset in `wanted`, including its end, to an offset in `found`, which matches it.
std::vector<std::size_t> align(std::string_view wanted, std::string_view found, Likeness likeness);

/// Returns the lines of `text` that are most similar to `wanted`, after a line that gives their
/// numbers. Returns "" if no line is similar.
std::string closest_lines(std::string_view text, std::string_view wanted);

}  // namespace tenon
