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
};

/// Pure. Throws ToolError unless the old text occurs once, or at all with `replace_all`.
EditedText apply_edit(const TextFile& file, const Edit& edit);

}  // namespace tenon
