#pragma once

#include <string>
#include <string_view>

namespace tenon::cli {

/// Escapes control characters and direction marks, so that a terminal shows them instead of
/// interpreting them. Line feeds and tabs stay. Pure.
std::string printable(std::string_view text);

/// The start of `text`, with each run of white space as one space.
std::string one_line(std::string_view text, std::size_t max_bytes);

}  // namespace tenon::cli
