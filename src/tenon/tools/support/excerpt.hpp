// Takes a range of lines from a text of any size.
#pragma once

#include "tenon/core/tool.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/support/text_match.hpp"

namespace tenon {

struct TextPosition {
  std::size_t line = 1;
  std::size_t column = 1;
};

struct ExcerptRequest {
  static constexpr std::size_t kDefaultLines = 2000;

  TextPosition start = {};
  std::optional<std::size_t> lines = {};
  std::optional<std::size_t> characters = {};
  bool numbers_lines = false;
  bool stands_alone = false;  ///< If all of these lines fit, there is no notice about the others.
};

struct Excerpt {
  std::string text;
  Span bytes;  ///< Its place in the stream's text.
  bool is_whole;
};

/// Takes as much as fits in the call's result. For a part, it adds a notice with the total and
/// with where to continue. Throws ToolError if the start is past the end.
Excerpt take_excerpt(TextStream& stream, const ExcerptRequest& request, const Context& context);

}  // namespace tenon
