// Jupyter notebooks, in format 4. These functions do no I/O.
#pragma once

#include <optional>

#include "tenon/tools/media/document.hpp"
#include "tenon/tools/support/text_edit.hpp"

namespace tenon {

bool is_notebook_name(std::string_view name);

/// Each cell's source and outputs. Returns nothing if the text is not a notebook.
std::optional<Document> read_notebook(std::string_view text);

struct NotebookEdit {
  EditedText edited;
  // These two cover only the cells that changed.
  std::string old_sources;
  std::string new_sources;
};

/// Applies the edit to the source of cells, and changes no byte outside those. Returns nothing if
/// the file is not a notebook, or if the old text is plainly a piece of its JSON. Throws as
/// `apply_edit` does.
std::optional<NotebookEdit> edit_notebook(const TextFile& file, const Edit& edit);

}  // namespace tenon
