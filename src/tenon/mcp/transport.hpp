#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>

#include "tenon/core/error.hpp"
#include "tenon/mcp/server_config.hpp"
#include "tenon/os/fd.hpp"

namespace tenon::mcp {

/// The server has ended, or has forgotten the session. It needs a new start.
class Disconnected : public ToolError {
 public:
  explicit Disconnected(const std::string& message, bool was_unheard = false)
      : ToolError(message), was_unheard_(was_unheard) {}

  /// The server can't have acted on the request, so it is safe to send it again.
  bool was_unheard() const { return was_unheard_; }

 private:
  bool was_unheard_;
};

/// A way to one server. Not thread-safe.
class Transport {
 public:
  virtual ~Transport() = default;

  /// The response to `request`; nothing at the deadline. `headers` matter only over HTTP. Throws
  /// ToolError or Interrupted.
  virtual std::optional<Json> exchange(const Json& request, const std::vector<std::string>& headers,
                                       Deadline deadline, const std::stop_token& stop) = 0;

  /// Does its best, and waits for a moment at most.
  virtual void notify(const Json& message) = 0;
};

/// Where servers run, and with what environment.
struct Surroundings {
  std::filesystem::path folder;
  Environment environment;
};

/// Starts the server, which ends with the transport or with this process. Throws ToolError.
std::unique_ptr<Transport> stdio_transport(const ServerConfig& config,
                                           const Surroundings& surroundings);

/// Streamable HTTP.
std::unique_ptr<Transport> http_transport(const ServerConfig& config,
                                          const Surroundings& surroundings);

}  // namespace tenon::mcp
