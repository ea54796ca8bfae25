#pragma once

#include <optional>
#include <stop_token>
#include <string_view>

#include "tenon/sandbox/mount_plan.hpp"
#include "tenon/sandbox/protocol.hpp"

namespace tenon {

enum class Tier { bubblewrap, landlock, off };

std::string_view name_of(Tier tier);

struct InstancePlan {
  Tier tier;
  MountPlan mounts = {};
  bool network = false;
  fs::path temporary = {};  ///< The private temporary folder. Under bubblewrap it appears as /tmp.
  fs::path bubblewrap = {};
  std::vector<fs::path> granted = {};  ///< The user granted these, with their Unix sockets.
  int liveness_fd = -1;  ///< The supervisor keeps this file open, and sets its time at exit.
};

struct CommandEnd {
  enum class Kind {
    exited,
    timed_out,
    lost,     ///< The supervisor was killed.
    blocked,  ///< It tripped a tripwire.
  };
  Kind kind;
  ExitStatus status = {};
};

/// One running sandbox with its supervisor. Every process in it ends when this is destroyed or this
/// process dies. One command at a time.
class SandboxInstance {
 public:
  /// Returns when the sandbox is ready. Throws std::runtime_error with the cause, or Interrupted.
  SandboxInstance(const InstancePlan& plan, const std::stop_token& stop);
  SandboxInstance(const SandboxInstance&) = delete;
  SandboxInstance& operator=(const SandboxInstance&) = delete;
  ~SandboxInstance();

  /// Returns when the command's first process exits. Its background processes keep running. At the
  /// deadline, or before throwing Interrupted, it kills all processes that the command started.
  CommandEnd run(const Command& command, Deadline deadline, const std::stop_token& stop,
                 const OutputSink& sink);

  /// Like `run`, but then ends the sandbox, so that its tripwires are checked for the last time.
  CommandEnd run_last(const Command& command, Deadline deadline, const std::stop_token& stop,
                      const OutputSink& sink);

  bool alive() const;

 private:
  void shut_down();

  Fd errors_ = memory_file();
  Fd control_;
  std::optional<Process> process_;
};

}  // namespace tenon
