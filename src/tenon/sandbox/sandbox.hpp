// Runs commands in a sandbox. It starts in these steps:
//
// 1. Sandbox chooses a tier once: bubblewrap if it works, or else Landlock, or else none. It probes
//    a tier by starting an empty instance, and ProbeCache remembers that bubblewrap worked.
// 2. It builds a MountPlan from the system's programs, the toolchains on PATH and the workspace.
//    GuardFinder adds guards for tenon's own folders and, with bubblewrap, for the workspace.
// 3. SandboxInstance runs this same binary as the supervisor (see supervisor.hpp), inside
//    bubblewrap or with a Landlock ruleset. The supervisor applies seccomp and reports when ready.
// 4. Each command is sent to the supervisor over a socket. If the guarded paths have changed since
//    the last command, the instance is restarted first.
//
// When tenon exits for any reason, the socket closes and the supervisor kills all commands.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tenon/core/need.hpp"
#include "tenon/sandbox/guard_finder.hpp"
#include "tenon/sandbox/probe_cache.hpp"
#include "tenon/sandbox/sandbox_instance.hpp"

namespace tenon {

struct SandboxOptions {
  std::optional<Tier> tier;  ///< If not set, the best available tier is used.
  bool read_only = false;
  Environment environment = {};  ///< Commands get it, so it must contain no secrets.
  fs::path outputs = {};         ///< A folder that commands may read. It is created if missing.
  fs::path probe_cache = {};     ///< Where to remember that bubblewrap works.
  std::function<int()> liveness_fd = [] { return -1; };  ///< As in InstancePlan.
  GuardFinder::CommandTimes was_in_command = [](std::int64_t) { return false; };
};

struct ConfinedCommand {
  std::vector<std::string> argv;  ///< The first is a program's path.
  InsidePath folder;
  std::vector<Need> needs = {};
};

/// How a tool's program differs from a command. Descriptors are borrowed.
struct ProgramRights {
  bool writes = false;
  fs::path code;  ///< A folder that it may read too.
  Environment variables;
  int input;
  int errors;
};

/// Runs a session's commands in one instance, which starts with the first command. A command with
/// `needs` or tripwires gets its own instance, which ends with it. Borrows the guarded paths.
/// After `tier` has been called, `run_program` and `start_reader` may be called on several threads.
class Sandbox {
 public:
  /// Throws Error if the requested tier is not available.
  Sandbox(const GuardedPaths& guarded, SandboxOptions options);

  /// The first call probes the tiers.
  Tier tier();

  /// Says why no better tier is available, and what this one does not protect. Returns "" if the
  /// tier was requested or is the best.
  std::string shortfall();

  /// Like SandboxInstance::run. Notices for the model about the sandbox go to `sink` first.
  CommandEnd run(const ConfinedCommand& command, Deadline deadline, const std::stop_token& stop,
                 const OutputSink& sink);

  /// Like `run`, but in a separate instance.
  CommandEnd run_program(const ConfinedCommand& command, const ProgramRights& rights,
                         Deadline deadline, const std::stop_token& stop, const OutputSink& sink);

  /// Takes effect with the next command, and ends background processes.
  void set_read_only(bool read_only);

  /// Starts a helper program that only reads the workspace. In every tier it runs under Landlock,
  /// if the kernel has that. Throws ToolError if the program is not on PATH.
  std::unique_ptr<Process> start_reader(Launch launch, const fs::path& folder);

  /// Searches PATH, but not the workspace, where a command could have put a program.
  std::optional<fs::path> find_own_program(std::string_view name) const;

  void withhold(const std::string& variable) { options_.environment.erase(variable); }
  const Environment& environment() const { return options_.environment; }

 private:
  using Guards = std::vector<Guard>;

  /// Returns why the tier is not available, or "".
  std::string probe(Tier tier);
  ProbeCache probe_cache() const;
  std::unique_ptr<SandboxInstance> start_instance(const InstancePlan& plan,
                                                  const std::stop_token& stop) const;
  const MountPlan& programs();
  const fs::path& temporary();
  InstancePlan base_plan(Tier tier);
  InstancePlan plan_for(const Guards& guards, const std::vector<Need>& needs, bool writes = true);
  Guards current_guards(const std::vector<Need>& needs, const std::stop_token& stop);
  void drop_own_sockets(Guards& guards, const std::stop_token& stop);
  Environment environment_for(const ConfinedCommand& command);

  std::mutex mutex_;  ///< Protects the cached members and the guarded paths.
  const Workspace& workspace_;
  SandboxOptions options_;
  GuardFinder finder_;
  fs::path env_file_;
  fs::path bubblewrap_ = find_own_program("bwrap").value_or("");
  std::optional<Tier> tier_;
  std::string shortfall_;
  std::optional<MountPlan> programs_;
  std::optional<TemporaryFolder> temporary_;
  Guards instance_guards_;
  std::unique_ptr<SandboxInstance> instance_;
};

}  // namespace tenon
