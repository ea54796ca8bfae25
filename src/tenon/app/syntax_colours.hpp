#pragma once

#include <optional>
#include <string>

#include "tenon/sandbox/sandbox.hpp"

namespace tenon {

/// `code` with SGR sequences in the terminal's own 16 colours, from the program bat, which runs
/// confined. `language` is a name or a file's extension. Returns nothing if bat is not installed,
/// does not know the language, or takes more than a second.
std::optional<std::string> with_syntax_colours(Sandbox& sandbox, const std::string& code,
                                               const std::string& language);

}  // namespace tenon
