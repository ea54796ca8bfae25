#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>

#include "tenon/sandbox/call_channel.hpp"
#include "tenon/sandbox/landlock.hpp"
#include "tenon/sandbox/mount_plan.hpp"
#include "tenon/sandbox/private_network.hpp"
#include "tenon/sandbox/protocol.hpp"
#include "tenon/sandbox/running_command.hpp"

namespace tenon {

enum class Tier { bubblewrap, landlock, off };

std::string_view name_of(Tier tier);

struct InstancePlan {
  Tier tier;
  MountPlan mounts = {};
  bool network = false;     ///< Whether it may use the machine's network.
  fs::path temporary = {};  ///< The private temporary folder. Under bubblewrap it appears as /tmp.
  fs::path bubblewrap = {};
  std::vector<fs::path> granted = {};  ///< The user granted these, with their Unix sockets.
  int liveness_fd = -1;  ///< The supervisor keeps this file open, and sets its time at exit.
  std::shared_ptr<PrivateNetwork> joins = {};  ///< For bubblewrap. If null, it gets a new one.
  std::optional<PortRules> ports = {};         ///< For Landlock, without `network`.
  std::shared_ptr<CallFolder> calls = {};      ///< If its commands can call tools.
  fs::path helper = kThisProgram;              ///< As in SandboxOptions.
};

/// One running sandbox with its supervisor. Every process in it ends when this is destroyed or this
/// process dies. After `start`, `alive` and
/// `shut_down` may be called on other threads.
class SandboxInstance {
 public:
  /// Returns when the sandbox is ready. Throws std::runtime_error with the cause, or Interrupted.
  SandboxInstance(const InstancePlan& plan, const std::stop_token& stop);
  SandboxInstance(const SandboxInstance&) = delete;
  SandboxInstance& operator=(const SandboxInstance&) = delete;
  ~SandboxInstance();

  RunningCommand start(const Command& command) { return {control_.get(), command}; }

  /// Runs a command, and then ends the sandbox, so that its tripwires are checked for the last
  /// time.
  CommandEnd run_last(const Command& command, Deadline deadline, const std::stop_token& stop,
                      const OutputSink& sink, const SideChannel& side = {});

  bool alive() const;

  /// Ends every process. Returns a message about each tripwire that was tripped.
  std::string shut_down();

  /// Null unless it has a network namespace.
  const std::shared_ptr<PrivateNetwork>& network() const { return network_; }

  const std::shared_ptr<const MountPlan>& mounts() const { return mounts_; }

  /// Null unless its commands can call tools.
  const CallFolder* calls() const { return calls_.get(); }

 private:
  std::shared_ptr<CallFolder> calls_;
  std::shared_ptr<const MountPlan> mounts_;
  std::shared_ptr<PrivateNetwork> network_;
  Fd errors_ = memory_file();
  Fd control_;
  std::optional<Process> process_;
};

}  // namespace tenon
