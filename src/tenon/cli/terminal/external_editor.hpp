#pragma once

#include <string>

#include "tenon/os/environment.hpp"

namespace tenon::cli {

/// Lets the user edit the text with `$VISUAL`, `$EDITOR` or vi, which gets the terminal until it
/// ends. Throws std::runtime_error if the editor fails.
std::string edit_in_editor(const std::string& text, const Environment& environment);

}  // namespace tenon::cli
