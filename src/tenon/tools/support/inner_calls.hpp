// Calls that a command or a user's tool makes with `tenon call`.
#pragma once

#include "tenon/core/registry.hpp"
#include "tenon/sandbox/call_channel.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Sends each through the pipeline, as a call inside the one that `context` belongs to. Borrows
/// both.
CallHandler inner_call_handler(const ToolEnvironment& env, const Context& context);

/// Whether it runs a command or a program, which can make such calls.
bool may_call_others(const Tool& tool);

/// A line for the system prompt, if there are user or MCP tools and a shell to call them from.
std::string composition_hint(const Registry& registry);

}  // namespace tenon
