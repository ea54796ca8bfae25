// Finding a model's text in a file. Pure.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

enum class Likeness {
  exact,  ///< But LF matches CRLF.
  loose,  ///< Also in spite of trailing blanks, curly quotes and full-width punctuation.
};

struct Span {
  std::size_t start;
  std::size_t end;
};

/// Where `wanted`, whose line ends are LF, occurs in `text`, in order. With `overlapping`, a second
/// occurrence counts even if it starts within the first.
std::vector<Span> find_occurrences(std::string_view text, std::string_view wanted,
                                   Likeness likeness, bool overlapping);

/// For each offset in `wanted`, and its end, the matching offset in `found`, an occurrence of it.
std::vector<std::size_t> align(std::string_view wanted, std::string_view found, Likeness likeness);

/// The lines of `text` that are most like `wanted`, after a line that gives their numbers; "" if
/// none is much like it.
std::string closest_lines(std::string_view text, std::string_view wanted);

}  // namespace tenon
