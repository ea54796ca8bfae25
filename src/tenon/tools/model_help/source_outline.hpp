// Finds the functions and classes of a source file by their first lines and their indentation. It
// knows no grammar, so a caller must be able to do without a result. Pure.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

using SourceLines = std::vector<std::string>;
using SourceView = std::span<const std::string>;

/// A statement, with what is indented beneath it and what closes it. The indices are of lines.
struct SourcePiece {
  enum class Kind { other, function, type };

  std::size_t lead;  ///< Of the comments and decorators directly above a definition.
  std::size_t header;
  std::size_t end;
  Kind kind = Kind::other;
  std::string name = {};
  bool has_sure_end = true;  ///< False if it seems to end inside a string or inside its braces.

  SourceView lead_in(SourceView lines) const { return lines.subspan(lead, header - lead); }
  SourceView lines_in(SourceView lines) const { return lines.subspan(header, end - header); }
};

/// The text has LF.
SourceLines source_lines(std::string_view text);
std::string_view margin_of(std::string_view line);
bool is_import(std::string_view line);
bool is_decorator(std::string_view line);

/// The outermost statements, in order.
std::vector<SourcePiece> statements_of(SourceView lines);

/// The classes and functions at any depth, except those inside a function.
std::vector<SourcePiece> definitions_of(SourceView lines);

/// How many lines after a function's first are a Python docstring.
std::size_t docstring_size(SourceView function);

}  // namespace tenon
