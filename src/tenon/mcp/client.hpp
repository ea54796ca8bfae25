#pragma once

#include "tenon/mcp/transport.hpp"

namespace tenon::mcp {

/// Talks to one server, in whichever revision it knows. A server that has ended is started again
/// for the next request. Members throw ToolError or Interrupted. Not thread-safe.
class Client {
 public:
  static constexpr std::size_t kMaxTools = 1000;
  /// How long a server may ignore `server/discover` before it is taken for an older one.
  static constexpr std::chrono::seconds kMaxDiscovery{3};

  Client(ServerConfig config, Surroundings surroundings)
      : config_(std::move(config)), surroundings_(std::move(surroundings)) {}

  const ServerConfig& config() const { return config_; }

  /// Starts the server. Its tools, from every page, as it describes them.
  std::vector<Json> list_tools(const std::stop_token& stop);

  /// `tool` is one of those. A call that is given up is cancelled, and the server lives on.
  Json call_tool(const Json& tool, const Json& arguments, const std::stop_token& stop);

 private:
  Json try_call(const Json& tool, const Json& arguments, const std::stop_token& stop);
  void connect(Deadline deadline, const std::stop_token& stop);
  void open_transport();
  bool discovers(Deadline deadline, const std::stop_token& stop);
  void initialise(Deadline deadline, const std::stop_token& stop);
  std::optional<Json> exchange(const std::string& method, Json parameters, Deadline deadline,
                               const std::stop_token& stop, std::vector<std::string> headers = {});
  void cancel_latest();

  ServerConfig config_;
  Surroundings surroundings_;
  std::unique_ptr<Transport> transport_;
  bool is_stateless_ = true;
  std::int64_t latest_id_ = 0;
};

}  // namespace tenon::mcp
