// Proposes a rule that allows commands like a given one. Pure.
#pragma once

#include <optional>
#include <string>

#include "tenon/core/shell.hpp"

namespace tenon {

/// The pattern, such as `pytest *` or `git commit *`. Returns nothing where a pattern would allow
/// any code, as for `bash -c` or `python`.
std::optional<std::string> pattern_for(const ShellWords& command);

/// Whether a rule would read the text as a pattern.
inline bool has_wildcard(const std::string& text) {
  return text.find_first_of("*?[\\") != std::string::npos;
}

}  // namespace tenon
