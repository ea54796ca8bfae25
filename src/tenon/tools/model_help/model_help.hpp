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
  std::string text;  ///< The whole file.
  std::vector<std::string> replaced;
  std::vector<std::string> added;

  /// For the model. `name` is the file's.
  std::string summary(const std::string& name) const;
};

/// Works out what a small model means when it writes `content` to a file that has `text`. It often
/// writes only what it changes or adds, or copies what it meant to fix. Returns nothing if the
/// content is the whole file. Throws ToolError if nothing would change, or, unless `may_delete` is
/// set, if much would be lost. Both texts have LF. Pure.
std::optional<PartialWrite> interpret_write(const std::string& name, std::string_view text,
                                            std::string_view content, bool may_delete);

/// If `content` is functions and classes, with their imports, this puts them in their places in
/// `text`. It returns nothing for any other content, such as the whole file. Pure.
std::optional<PartialWrite> as_partial_write(std::string_view text, std::string_view content);

/// The functions of `text` that `content` has under no name. Pure.
std::vector<std::string> dropped_functions(std::string_view text, std::string_view content);

/// Whether the text defines a function, and is short enough for a small model to write again. Pure.
bool is_short_code(std::string_view text);

}  // namespace tenon
