// The ways in which work ends early.
#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>

namespace tenon {

enum class ErrorKind {
  config,
  auth,
  quota,
  rate_limit,
  network,
  context,
  provider,
  refusal,
  storage,
  check
};

/// Ends the task. The message is for a person: the cause, and what to do next.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

  /// Changes the message, so that the error can be rethrown with its class unchanged.
  void reword(const std::string& message) { *this = Error(kind_, message); }

 private:
  ErrorKind kind_;
};

/// A temporary failure: the same request may succeed later, so tenon retries it.
class TransientError : public Error {
 public:
  using Wait = std::optional<std::chrono::milliseconds>;
  TransientError(ErrorKind kind, const std::string& message, Wait wait = {})
      : Error(kind, message), wait_(wait) {}

  /// The delay that the service asked for, if any.
  Wait wait() const { return wait_; }

 private:
  Wait wait_;
};

/// Fails one call, and the task continues. The message tells the model how to correct the call.
class ToolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call that is not permitted. Its outcome is `denied`.
class Refusal : public ToolError {
 public:
  using ToolError::ToolError;
};

/// Thrown out of any wait whose stop token was stopped.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(const std::string& message = "Interrupted by the user.")
      : std::runtime_error(message) {}
};

/// Internal. Ends the task as `stopped`, because a hook has asked for that.
class TaskEnded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Interrupted();
}

}  // namespace tenon
