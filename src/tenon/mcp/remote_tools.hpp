#pragma once

#include "tenon/core/registry.hpp"
#include "tenon/mcp/transport.hpp"

namespace tenon::mcp {

/// What a server tells a model about its tools.
struct ServerInstructions {
  static constexpr std::size_t kMaxBytes = 8000;  ///< Longer ones are cut.

  std::string server;
  std::string text;
};

/// Starts the servers in parallel, and adds their tools as SERVER__TOOL. The tools own the
/// connections. A server that fails causes a warning. Throws Interrupted.
std::vector<ServerInstructions> add_server_tools(Registry& registry,
                                                 const std::vector<ServerConfig>& servers,
                                                 const LaunchContext& context,
                                                 const EventSink& emit,
                                                 const std::stop_token& stop);

}  // namespace tenon::mcp
