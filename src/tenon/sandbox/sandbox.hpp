// Runs commands in a sandbox. It starts in these steps:
//
// 1. Sandbox chooses a tier once: bubblewrap if it works, or else Landlock, or else none.
// 2. Planner builds a MountPlan from the system's programs, the toolchains on PATH, the areas and
//    the private home. GuardFinder adds guards for tenon's own folders, secrets and repositories.
// 3. SandboxInstance runs the helper program as the supervisor (see supervisor.hpp), inside
//    bubblewrap or with a Landlock ruleset. The supervisor applies seccomp and reports when ready.
// 4. Each command is sent to the supervisor over a socket. If the guarded paths have changed since
//    the last command, it gets a new instance. Jobs stay in the old one, on the same network.
//
// When tenon exits for any reason, the socket closes and the supervisor kills all commands.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tenon/sandbox/bundled_programs.hpp"
#include "tenon/sandbox/hints.hpp"
#include "tenon/sandbox/jobs.hpp"
#include "tenon/sandbox/tier_probe.hpp"

namespace tenon {

struct SandboxOptions {
  std::optional<Tier> tier;  ///< If not set, the best available tier is used.
  bool read_only = false;
  Environment environment = {};  ///< Commands get it, so it must contain no secrets.
  fs::path home = {};            ///< For the commands' private home.
  fs::path cache = {};           ///< For ProbeCache and BundledPrograms.
  std::function<int()> liveness_fd = [] { return -1; };  ///< As in InstancePlan.
  /// Whether a deny rule forbids a need. It is called on several threads.
  std::function<bool(const Need&)> is_denied = [](const Need&) { return false; };
  /// A program that links tenon. It runs as the supervisor, as a converter and as `tenon call`.
  fs::path helper = kThisProgram;
};

struct ConfinedCommand {
  std::vector<std::string> argv;  ///< The first is a program's path.
  Place folder;
  std::vector<Need> needs = {};
  bool was_not_asked = false;  ///< It runs read-only, and with no network at all.
  CallHandler on_call = {};    ///< Answers its `tenon call`. Without it, such a call fails.
};

struct CommandOutcome {
  CommandEnd end;
  Confinement confinement;  ///< To explain a failure.
};

/// How a tool's program differs from a command. Descriptors are borrowed.
struct ProgramRights {
  bool writes = false;
  std::vector<fs::path> readable;  ///< Besides what commands may read.
  Environment variables;
  int input;
  int errors;
};

/// Runs a session's commands in one instance, which starts with the first command. A command with
/// tripwires, or with needs that change its mounts, gets its own instance, which ends with it.
/// Borrows the areas. After `tier` has been called, `run_program` and `start_reader` may be called
/// on several threads.
class Sandbox {
 public:
  /// Throws Error if the requested tier is not available.
  Sandbox(const Areas& areas, SandboxOptions options);

  /// The first call probes the tiers.
  Tier tier() { return choice().tier; }
  const std::string& shortfall() { return choice().shortfall; }
  const fs::path& bubblewrap() { return choice().bubblewrap; }

  /// Like RunningCommand::wait. Notices for the model about the sandbox go to `sink` too.
  CommandOutcome run(const ConfinedCommand& command, Deadline deadline, const std::stop_token& stop,
                     const OutputSink& sink);

  /// Returns the job's number.
  int start_job(const ConfinedCommand& command, JobLog log, const std::stop_token& stop);
  Jobs& jobs() { return jobs_; }
  /// Whether a job, or a process that a command left behind, may be running.
  bool has_background_work() const { return jobs_.any_runs() || !leftovers_.empty(); }
  bool is_denied(const Need& need) const { return options_.is_denied(need); }

  /// A sentence for each job or background process that has ended since the last call.
  std::vector<std::string> take_news();

  /// Like `run`, but in a separate instance.
  CommandEnd run_program(const ConfinedCommand& command, const ProgramRights& program,
                         Deadline deadline, const std::stop_token& stop, const OutputSink& sink);

  /// Takes effect with the next command. Turning it on stops the jobs.
  void set_read_only(bool read_only);

  /// What else a user should know before granting a need, or "".
  std::string remark_on(const Need& need);

  /// For a tool that connects to a granted host itself.
  HostRules rules_for(const Authority& host) const { return relays_.rules_for({host}); }

  /// Starts a helper program that only reads `folder`. In every tier it runs under Landlock, if the
  /// kernel has that. Throws ToolError if the program is not on PATH.
  std::unique_ptr<Process> start_reader(Launch launch, const fs::path& folder);

  /// Searches PATH, but not where a command could have put a program, and then the bundled
  /// programs.
  std::optional<fs::path> find_own_program(std::string_view name) const;

  /// Lets commands read these folders too, except their secrets. Takes effect with the next
  /// command.
  void share_folders(std::vector<fs::path> folders);

  const fs::path& helper() const { return options_.helper; }

  void withhold(const std::string& variable) { options_.environment.erase(variable); }
  const Environment& environment() const { return options_.environment; }

 private:
  /// An instance that is used again while its guards stay the same.
  struct SharedInstance {
    std::shared_ptr<SandboxInstance> instance;
    Guards guards;
  };

  const TierChoice& choice();
  fs::path probe_cache_file() const;
  Rights rights_of(const ConfinedCommand& command);
  Command request_for(const ConfinedCommand& command, const Rights& rights, const Guards& guards);
  InstancePlan plan_for(const Rights& rights, const Guards& guards);
  void add_call_folder(InstancePlan& plan) const;
  std::shared_ptr<SandboxInstance> start_instance(InstancePlan plan,
                                                  const std::stop_token& stop) const;
  std::shared_ptr<SandboxInstance> start_on_network(InstancePlan plan, const std::stop_token& stop);
  std::shared_ptr<SandboxInstance> shared_instance(const Rights& rights, Guards guards,
                                                   const std::stop_token& stop);
  bool has_tripwires(const Rights& rights, const Guards& guards);
  StartedCommand start(const ConfinedCommand& command, const Rights& rights, const Guards& guards,
                       const std::stop_token& stop);
  void finish(StartedCommand started, const Rights& rights, CommandEnd& end,
              const OutputSink& sink);
  void judge_new_secrets(const ConfinedCommand& command, const Rights& rights,
                         std::chrono::system_clock::time_point began) noexcept;
  void retire_session_instance(std::string_view reason);

  std::mutex mutex_;  ///< Protects the planner.
  const Areas& areas_;
  SandboxOptions options_;
  Planner planner_{areas_, options_.environment, options_.home};
  BundledPrograms bundled_{areas_, options_.cache};
  std::optional<TierChoice> choice_;
  RelayOpener relays_{planner_.setup(), areas_.workspace().paths.options().environment,
                      options_.is_denied};
  std::weak_ptr<PrivateNetwork> network_;
  SharedInstance session_;
  SharedInstance looking_;  ///< Read-only, for commands that were not asked about.
  std::list<StartedCommand>
      leftovers_;  ///< Commands that left processes in the session's instance.
  std::vector<std::string> news_;
  Jobs jobs_;
};

}  // namespace tenon
