#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tenon/tools/user/user_tool.hpp"

namespace tenon {

/// The tool that the TOML between the comment lines `/// tool` and `///` declares; nothing if
/// `content` has no such header. Pure; throws ToolFileError.
std::optional<UserTool> read_tool_header(const std::string& file, std::string_view content);

}  // namespace tenon
