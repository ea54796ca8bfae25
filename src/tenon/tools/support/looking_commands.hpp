#pragma once

#include <string_view>

namespace tenon {

/// Whether a shell command seems only to look, like `ls` or `git status`. It is a guess, so such a
/// command must run read-only. Pure.
bool only_looks(std::string_view command);

}  // namespace tenon
