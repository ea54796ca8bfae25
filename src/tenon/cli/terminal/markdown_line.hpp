#pragma once

#include "tenon/cli/terminal/styled_text.hpp"

namespace tenon::cli {

/// One line of Markdown outside code, wrapped: a heading, a list item, a quotation, a rule or
/// prose.
StyledLines render_line(std::string_view line, std::size_t columns);

/// With its columns aligned, and its cells wrapped if it would not fit. Nothing if `text` is not a
/// table, or has too many columns to fit at all.
StyledLines render_table(std::string_view text, std::size_t columns);

}  // namespace tenon::cli
