// Errors whose message is formatted, as by fmt::format.
#pragma once

#include <fmt/format.h>

#include "tenon/core/error.hpp"

namespace tenon {

template <class... Args>
ToolError tool_error(fmt::format_string<Args...> text, Args&&... args) {
  return ToolError(fmt::format(text, std::forward<Args>(args)...));
}

template <class... Args>
Error task_error(ErrorKind kind, fmt::format_string<Args...> text, Args&&... args) {
  return {kind, fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
Error config_error(fmt::format_string<Args...> text, Args&&... args) {
  return task_error(ErrorKind::config, text, std::forward<Args>(args)...);
}

}  // namespace tenon
