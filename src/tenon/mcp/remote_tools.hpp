#pragma once

#include "tenon/core/registry.hpp"
#include "tenon/mcp/transport.hpp"

namespace tenon::mcp {

/// Starts the servers in parallel, and adds their tools as SERVER__TOOL. The tools own the
/// connections. A server that fails causes a warning. Throws Interrupted.
void add_server_tools(Registry& registry, const std::vector<ServerConfig>& servers,
                      const LaunchContext& context, const EventSink& emit,
                      const std::stop_token& stop);

}  // namespace tenon::mcp
