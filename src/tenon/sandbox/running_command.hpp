#pragma once

#include <optional>

#include "tenon/sandbox/protocol.hpp"

namespace tenon {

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

/// A command that a supervisor has started. Destroying this kills all of its processes. It may be
/// used on another thread than its instance, but on one at a time.
class RunningCommand {
 public:
  /// `control` is the supervisor's socket.
  RunningCommand(int control, const Command& command);

  /// Returns when the command's first process exits. At the deadline, or before throwing
  /// Interrupted, it kills all processes that the command started.
  CommandEnd wait(Deadline deadline, const std::stop_token& stop, const OutputSink& sink,
                  const SideChannel& side = {});

  /// Asks its processes to end. It may be called while another thread waits.
  void terminate() const;

  // These are for the time after `wait`.

  /// Whether processes that the command left in the background still run.
  bool has_leftovers() const { return has_leftovers_ && !is_readable_now(reply_.get()); }
  /// The same, but it first gives helpers that are about to exit, such as git's, a moment.
  bool has_lasting_leftovers() const;
  /// Waits for those. Kills them before throwing Interrupted.
  void wait_for_leftovers(const std::stop_token& stop, const OutputSink& sink);
  /// Returns false if there were none.
  bool kill_leftovers();
  /// Lets them print without blocking, though nobody reads it.
  void discard_output();

 private:
  PumpEnd pump(Deadline deadline, const std::stop_token& stop, const OutputSink& sink,
               const SideChannel& side = {});

  Fd reply_;
  Pipe output_ = make_pipe();
  bool has_leftovers_ = false;
};

}  // namespace tenon
