#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/messages.hpp"

namespace tenon {

/// Short conversations that show a small model how the built-in tools are used together: the
/// same ones in English and in Chinese.
std::vector<Messages> worked_examples();

/// If an edit only replaced one name with another, a note on the lines of `text` that still
/// have the old one; else "". Pure.
std::string leftover_note(std::string_view old_text, std::string_view new_text,
                          std::string_view text);

}  // namespace tenon
