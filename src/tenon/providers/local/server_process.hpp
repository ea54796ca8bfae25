#pragma once

#include <functional>
#include <optional>

#include "tenon/core/event.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/process.hpp"

namespace tenon {

/// An engine's server. It and its children end when this is destroyed or this process dies.
/// Thread-safe.
class ServerProcess {
 public:
  /// `folder` is private, and becomes the working folder: an engine may load code from there.
  ServerProcess(Launch launch, const fs::path& folder);

  /// Returns false if the server ends before `answers` is true. Throws Error after `limit`.
  bool await(const std::function<bool()>& answers, std::chrono::seconds limit,
             const std::stop_token& stop) const;

  /// Readable once the server has ended.
  int exit_fd() const { return process_->exit_fd(); }

  /// The end of the server's log.
  std::string log_tail() const;

 private:
  Pipe lifeline_ = make_pipe();
  Fd log_;
  std::optional<Process> process_;
};

/// Of the user's variables, only those that select paths and hardware.
Environment engine_environment(const Environment& user);

/// Runs a program to its end, in the folder `/`, and passes on its output and its errors. Throws
/// Error after `limit`, or Interrupted.
ExitStatus run_engine_tool(Launch launch, std::chrono::seconds limit,
                           const std::function<void(std::string_view)>& on_output,
                           const std::stop_token& stop);

}  // namespace tenon
