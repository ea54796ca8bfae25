#pragma once

#include "tenon/mcp/transport.hpp"

namespace tenon::mcp {

/// Talks to one server, in any protocol revision that it supports. If the server has exited, the
/// next request restarts it. Members throw ToolError or Interrupted. Not thread-safe.
class Client {
 public:
  static constexpr std::size_t kMaxTools = 1000;
  /// A server that ignores `server/discover` for this long is treated as an older one.
  static constexpr std::chrono::seconds kMaxDiscovery{3};

  Client(ServerConfig config, LaunchContext context)
      : config_(std::move(config)), context_(std::move(context)) {}

  const ServerConfig& config() const { return config_; }

  /// Starts the server, and returns its tool descriptions from all pages.
  std::vector<Json> list_tools(const std::stop_token& stop);

  /// Valid after `list_tools`. Most servers have none.
  const std::string& instructions() const { return instructions_; }

  /// `tool` comes from `list_tools`. A timeout or interrupt cancels the call but keeps the server.
  Json call_tool(const Json& tool, const Json& arguments, const std::stop_token& stop);

 private:
  Json try_call(const Json& tool, const Json& arguments, const std::stop_token& stop);
  void connect(Deadline deadline, const std::stop_token& stop);
  bool connect_to_older(Deadline deadline, const std::stop_token& stop);
  void open_transport();
  bool is_stateless_server(Deadline deadline, const std::stop_token& stop);
  void initialise(Deadline deadline, const std::stop_token& stop);
  std::optional<Json> exchange(const std::string& method, Json parameters, Deadline deadline,
                               const std::stop_token& stop, std::vector<std::string> headers = {});
  void cancel_latest();

  ServerConfig config_;
  LaunchContext context_;
  std::unique_ptr<Transport> transport_;
  std::string instructions_;
  bool is_stateless_ = true;
  std::int64_t latest_id_ = 0;
};

}  // namespace tenon::mcp
