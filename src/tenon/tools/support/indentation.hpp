// Models often indent with spaces where a file has tabs, or the reverse. Pure.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// Writes each line's indentation in tabs or in spaces, with a tab as `width` spaces.
std::string reindented(std::string_view text, std::size_t width, bool in_tabs);

/// Whether `text` has `wanted`, if each run of spaces and tabs counts as one space.
bool matches_but_for_blanks(std::string_view text, std::string_view wanted);

}  // namespace tenon
