#include "tenon/tools/support/text_edit.hpp"

#include <fmt/format.h>

#include "tenon/core/error.hpp"

namespace tenon {

EditedText apply_edit(const TextFile& file, const Edit& edit) {
  if (edit.old_text.empty()) throw ToolError("old_text is empty. Give the text to replace.");
  std::string_view rest = file.text;
  const std::size_t first = rest.find(edit.old_text);
  if (first == std::string_view::npos) {
    throw ToolError(fmt::format("old_text is not in {}. Read it, and copy exactly.", file.name));
  }
  if (!edit.replace_all && rest.find(edit.old_text, first + 1) != std::string_view::npos) {
    throw ToolError(
        fmt::format("old_text occurs more than once in {}. Add lines round it, or set replace_all.",
                    file.name));
  }
  EditedText edited;
  for (std::size_t at = first; at != std::string_view::npos; at = rest.find(edit.old_text)) {
    edited.text.append(rest.substr(0, at)).append(edit.new_text);
    rest.remove_prefix(at + edit.old_text.size());
    ++edited.replacements;
  }
  edited.text += rest;
  return edited;
}

}  // namespace tenon
