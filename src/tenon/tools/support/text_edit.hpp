// Changing a file's text, and no byte more than was asked for. Pure.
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

/// What the old and the new text share keeps the file's own characters, and new lines end as those
/// round them do. Throws ToolError unless the old text occurs once, or at all with `replace_all`.
EditedText apply_edit(const TextFile& file, const Edit& edit);

/// `content`, to replace or to follow `old`, with the line ends of `old`. Content that has a CRLF
/// of its own stays as it is.
std::string with_line_ends_of(std::string_view old, std::string_view content, bool follows);

}  // namespace tenon
