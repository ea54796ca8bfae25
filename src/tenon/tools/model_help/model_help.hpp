#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/messages.hpp"

namespace tenon {

/// Short conversations that show a small model how calls are written. Those in Chinese come last.
std::vector<Messages> worked_examples();

/// If an edit only replaced one name with another, a note on the lines of `text` that still
/// have the old one; else "". Pure.
std::string leftover_note(std::string_view old_text, std::string_view new_text,
                          std::string_view text);

struct PartialWrite {
  std::string text;                    ///< The whole file.
  std::vector<std::string> functions;  ///< Those that have changed.
};

/// A small model often writes only the function that it changes. If `content` is new versions of
/// functions of `text`, with their imports, this puts them in place. It goes by indentation, and
/// returns nothing for any other content, such as the whole file. Both texts have LF. Pure.
std::optional<PartialWrite> as_partial_write(std::string_view text, std::string_view content);

/// Whether the text defines a function, and is short enough for a small model to write again. Pure.
bool is_short_code(std::string_view text);

}  // namespace tenon
