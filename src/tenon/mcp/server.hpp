#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "tenon/core/message.hpp"
#include "tenon/core/tool.hpp"

namespace tenon::mcp {

/// Must not throw. The token is stopped if the client cancels the call.
using CallHandler = std::function<ToolResult(const ToolCall&, const std::stop_token&)>;

/// Serves tools over two descriptors, in every protocol revision, until the input ends and every
/// call is answered. Calls run in order, one at a time, on another thread. Throws Interrupted.
void serve_tools(std::span<const ToolSpec> tools, const CallHandler& handle, int input, int output,
                 const std::stop_token& stop);

}  // namespace tenon::mcp
