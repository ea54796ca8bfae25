// JSON-RPC 2.0, for clients and servers. On a stream, each message is one line.
#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>

#include "tenon/core/json.hpp"

namespace tenon::json_rpc {

inline constexpr int kParseError = -32700;
inline constexpr int kInvalidRequest = -32600;
inline constexpr int kMethodNotFound = -32601;
inline constexpr int kInvalidParameters = -32602;

inline constexpr std::size_t kMaxMessageBytes = 64'000'000;

Json notification(std::string_view method, Json parameters = Json::object());
Json request(const Json& id, std::string_view method, Json parameters);
Json success(const Json& id, Json result);
Json failure(const Json& id, int code, std::string_view message, const Json& data = {});
Json method_not_found(const Json& id);

/// Returns true if the message is a call that expects a response.
bool is_request(const Json& message);

std::string to_line(const Json& message);

/// Splits a stream into lines. Not thread-safe.
class LineSplitter {
 public:
  /// Calls `on_line` for each line that `bytes` completes. Skips a line that is longer than
  /// kMaxMessageBytes, and then returns false.
  bool feed(std::string_view bytes, const std::function<void(std::string_view)>& on_line);

 private:
  std::string line_;
  bool is_skipping_ = false;
};

/// The server's end of a connection over two borrowed descriptors.
class Connection {
 public:
  Connection(int input, int output) : input_(input), output_(output) {}

  /// Passes each request and notification to `handle` until the input ends, and answers malformed
  /// messages with an error. A server that makes requests itself gives `on_response`. Throws
  /// Interrupted.
  void serve(const std::function<void(const Json&)>& handle, const std::stop_token& stop,
             const std::function<void(const Json&)>& on_response = {});

  /// Thread-safe. Does nothing if the client has disconnected.
  void send(const Json& message);

 private:
  int input_;
  int output_;
  std::mutex send_mutex_;
};

}  // namespace tenon::json_rpc
