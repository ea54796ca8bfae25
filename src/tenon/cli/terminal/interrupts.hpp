#pragma once

#include <atomic>
#include <mutex>
#include <stop_token>
#include <thread>

namespace tenon::cli {

/// Turns SIGINT, SIGTERM, SIGQUIT and SIGHUP into a stop token. Make it before any other thread,
/// since they inherit its signal mask. Thread-safe.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  std::stop_token token() const;

  /// As Ctrl-C does.
  void request_stop();

  /// Makes a new token, after a stop has been handled.
  void reset();

  /// The latest signal, or 0.
  int signal() const { return signal_; }

 private:
  mutable std::mutex mutex_;
  std::stop_source source_;
  std::atomic<int> signal_ = 0;
  std::jthread watcher_;
};

}  // namespace tenon::cli
