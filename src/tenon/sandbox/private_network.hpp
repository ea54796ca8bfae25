#pragma once

#include <mutex>
#include <optional>

#include "tenon/os/process.hpp"

namespace tenon {

/// The network namespace of a sandbox, which has only a loopback interface. Later instances join
/// it, so that their commands reach the servers of earlier ones. Thread-safe.
class PrivateNetwork {
 public:
  /// `helper` is as in SandboxOptions.
  PrivateNetwork(Fd name_space, std::string helper)
      : namespace_(std::move(name_space)), helper_(std::move(helper)) {}

  /// Returns a TCP socket that belongs to this network. Throws std::runtime_error.
  Fd make_socket(bool is_v6);

  /// Changes a launch so that its program starts in this network, and in the user namespace that
  /// owns it. The launch borrows a descriptor from this object.
  void join(Launch& launch) const;

 private:
  Fd namespace_;
  std::string helper_;
  std::mutex mutex_;
  Fd requests_;
  std::optional<Process> socket_maker_;  ///< A process with threads can't enter a user namespace.
};

}  // namespace tenon
