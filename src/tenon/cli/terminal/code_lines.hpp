// Code and diffs in colour. Pure, except for what the highlighter does.
#pragma once

#include <functional>
#include <optional>

#include "tenon/cli/terminal/styled_text.hpp"

namespace tenon::cli {

/// Returns the code with SGR sequences, or nothing. It may be empty.
using Highlighter =
    std::function<std::optional<std::string>(const std::string& code, const std::string& language)>;

/// Returns nothing if there are no colours for it. Only colours are taken from the highlighter, and
/// only if it has left the text unchanged.
std::optional<StyledLines> code_lines(std::string_view code, std::string_view language,
                                      const Highlighter& highlight);

/// What is added is green, and what is removed red. Added and unchanged lines get syntax colours
/// too. `path` counts until a header names another file.
StyledLines diff_lines(std::string_view text, std::string_view path = {},
                       const Highlighter& highlight = {});

}  // namespace tenon::cli
