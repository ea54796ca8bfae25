#pragma once

#include <string_view>

#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Writes a file, all or nothing. The model's own change is not one that it has yet to see.
void save_file(ToolEnvironment& env, const InsidePath& path, std::string_view bytes);

}  // namespace tenon
