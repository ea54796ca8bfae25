#pragma once

#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Runs the user's check, and takes no arguments. No model is offered it. Of the needs that
/// `allow_rules` name, it has those that only read or connect. Borrows `env`.
Tool check_tool(ToolEnvironment& env, const std::string& command, std::size_t timeout_seconds,
                const std::vector<std::string>& allow_rules);

}  // namespace tenon
