#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "tenon/core/event.hpp"
#include "tenon/os/process.hpp"
#include "tenon/providers/local/store.hpp"

namespace tenon {

/// Returns the `ollama` on PATH, or else the one in libexec beside this program's folder. If there
/// is neither, runs the script in TENON_ENGINE_INSTALLER, which ./tenon sets. Throws Error or
/// Interrupted.
fs::path find_engine(const Environment& environment, const EventSink& emit,
                     const std::stop_token& stop);

/// Owns a private Ollama server on a free loopback port. The server and its runners end when this
/// is destroyed or this process dies. Not thread-safe.
class Engine {
 public:
  static constexpr std::chrono::seconds kMaxStart{120};

  /// Returns when the server answers. It gets only the variables that select paths and hardware.
  Engine(const fs::path& program, const ModelStore& store, std::int64_t window,
         const Environment& environment, const std::stop_token& stop);

  /// Without `/v1`.
  const std::string& url() const { return url_; }

  /// Readable once the server has ended.
  int exit_fd() const { return process_->exit_fd(); }

  /// The end of the server's log.
  std::string log_tail() const;

 private:
  bool start(Launch launch, const std::stop_token& stop);

  Pipe lifeline_ = make_pipe();
  Fd log_;
  std::string url_;
  std::optional<Process> process_;
};

}  // namespace tenon
