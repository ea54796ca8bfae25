// Edits a file's text without changing any byte outside the edit. These functions do no I/O.
#pragma once

#include <string>
#include <string_view>

#include "tenon/tools/support/text_file.hpp"

namespace tenon {

struct Edit {
  std::string_view old_text;
  std::string_view new_text;
  bool replace_all = false;
};

struct EditedText {
  std::string text;
  std::size_t replacements = 0;
  bool loose = false;  ///< Whether the match was not exact.
};

/// Text that the edit does not change keeps the file's own characters, and new lines get the line
/// endings of the lines around them. Throws ToolError if the old text is missing, if it occurs more
/// than once without `replace_all`, or if a loose match could change the new text's meaning.
EditedText apply_edit(const TextFile& file, const Edit& edit);

/// Gives `content` the line endings of `old`, which it replaces or `follows`. Content that already
/// has a CRLF is not changed.
std::string with_line_ends_of(std::string_view old, std::string_view content, bool follows);

}  // namespace tenon
