#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>

#include "tenon/core/error.hpp"
#include "tenon/mcp/launch_plan.hpp"
#include "tenon/os/fd.hpp"

namespace tenon::mcp {

/// The server has exited or has lost the session. The client must connect again.
class Disconnected : public ToolError {
 public:
  explicit Disconnected(const std::string& message, bool can_resend = false)
      : ToolError(message), can_resend_(can_resend) {}

  /// The server can't have acted on the request, so it is safe to send it again.
  bool can_resend() const { return can_resend_; }

 private:
  bool can_resend_;
};

/// A connection to one server. Not thread-safe.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Returns the response, or nothing at the deadline. Only HTTP uses `headers`. Throws ToolError
  /// or Interrupted.
  virtual std::optional<Json> exchange(const Json& request, const std::vector<std::string>& headers,
                                       Deadline deadline, const std::stop_token& stop) = 0;

  /// Ignores errors, and waits only briefly.
  virtual void notify(const Json& message) = 0;

  /// Whether the server refused the latest request as one with the older HTTP transport would.
  virtual bool may_be_older() const { return false; }
};

/// Starts the server, which ends with the transport or this process. Throws ToolError.
std::unique_ptr<Transport> stdio_transport(const ServerConfig& config,
                                           const LaunchContext& context);

/// Streamable HTTP.
std::unique_ptr<Transport> http_transport(const ServerConfig& config, const LaunchContext& context);

/// The older HTTP+SSE.
std::unique_ptr<Transport> sse_transport(const ServerConfig& config, const LaunchContext& context);

/// Throws ToolError if the workspace's code that the server may load is not what was trusted.
LaunchPlan trusted_launch(const ServerConfig& config, const LaunchContext& context);

}  // namespace tenon::mcp
