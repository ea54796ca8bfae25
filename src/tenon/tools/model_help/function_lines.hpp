// A small model can't work on a long source file, but it can on one function of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/tools/tool_environment.hpp"

namespace tenon {

struct FunctionLines {
  std::string name;
  std::size_t first;  ///< From 1. It includes the decorators and the comments above the function.
  std::size_t count;
};

/// Empty unless it is a source file of at most 1 MB that can be read.
std::vector<FunctionLines> functions_in(const ToolEnvironment& env, const std::string& path);

}  // namespace tenon
