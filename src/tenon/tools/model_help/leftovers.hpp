#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// If an edit only put one name in the place of another, a note on the lines of `text` that still
/// have the old one; else "". Pure.
std::string leftover_note(std::string_view old_text, std::string_view new_text,
                          std::string_view text);

}  // namespace tenon
