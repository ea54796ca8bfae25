// Which lines of a result stay on the screen. Pure.
#pragma once

#include <string>
#include <vector>

#include "tenon/core/message.hpp"

namespace tenon::cli {

/// For a failure: its first line, the lines that seem to say why, its last lines and its notices.
/// Otherwise its last lines. "…" stands for each gap.
std::vector<std::string> excerpt_of(const ToolResult& result);

}  // namespace tenon::cli
