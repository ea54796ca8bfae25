#pragma once

#include <string>
#include <string_view>

#include "tenon/core/message.hpp"

namespace tenon {

/// Returns the program that `command` names and that was not found on PATH, or "". A program that
/// the task may be about to write does not count: a path, or any in a command that sets PATH. Pure.
std::string missing_program(std::string_view command, const ToolResult& result);

}  // namespace tenon
