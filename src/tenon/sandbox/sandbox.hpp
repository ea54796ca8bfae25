#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tenon/core/need.hpp"
#include "tenon/sandbox/guarded_paths.hpp"
#include "tenon/sandbox/probe_cache.hpp"
#include "tenon/sandbox/sandbox_instance.hpp"

namespace tenon {

struct SandboxOptions {
  std::optional<Tier> tier;  ///< Nothing for the best that can be had.
  bool read_only = false;
  Environment environment = {};       ///< For commands, so with no secret in it.
  std::vector<fs::path> closed = {};  ///< Even where they lie within a folder that is open.
  fs::path outputs = {};      ///< A folder that commands may read. It is made if it is missing.
  fs::path probe_cache = {};  ///< Where to remember that bubblewrap works.
  std::function<int()> liveness_fd = [] { return -1; };  ///< As in InstancePlan.
};

struct ConfinedCommand {
  std::vector<std::string> argv;  ///< The first is a program's path.
  InsidePath folder;
  std::vector<Need> needs = {};
};

/// What sets a tool's program apart from a command. Descriptors are borrowed.
struct ProgramRights {
  bool writes = false;
  fs::path code;  ///< A folder that it may read too.
  Environment variables;
  int input;
  int errors;
};

/// Runs a session's commands in one cell, which starts with the first. A command with `needs` gets
/// a cell of its own, which ends with it. Borrows the workspace and the guarded paths. Once
/// `tier` has been called, `run_program` and `start_reader` may be called on several threads.
class Sandbox {
 public:
  /// Throws Error if a tier is asked for and can't be had.
  Sandbox(const Workspace& workspace, GuardedPaths& guarded, SandboxOptions options);

  /// Tries the tiers out, the first time.
  Tier tier();

  /// Why a better tier can't be had, and what this one leaves open; "" if it was asked for or is
  /// the best.
  std::string shortfall();

  /// As SandboxInstance::run. Anything that the model should know of the sandbox goes to `sink`
  /// first.
  CommandEnd run(const ConfinedCommand& command, Deadline deadline, const std::stop_token& stop,
                 const OutputSink& sink);

  /// As `run`, but in a cell of its own.
  CommandEnd run_program(const ConfinedCommand& command, const ProgramRights& rights,
                         Deadline deadline, const std::stop_token& stop, const OutputSink& sink);

  /// Takes effect with the next command, and ends background processes.
  void set_read_only(bool read_only);

  /// Starts a program of tenon's own that only reads the workspace, in any tier: under Landlock, if
  /// the kernel has it. Throws ToolError if `launch` names no program on PATH.
  std::unique_ptr<Process> start_reader(Launch launch, const fs::path& folder);

  /// On PATH, but not in the workspace, where a command could have put it.
  std::optional<fs::path> find_own_program(std::string_view name) const;

  void withhold(const std::string& variable) { options_.environment.erase(variable); }
  const Environment& environment() const { return options_.environment; }

 private:
  using Guards = std::vector<GuardedPaths::Guard>;

  /// Why the tier can't be had, or "".
  std::string error_of(Tier tier);
  ProbeCache probe_cache() const;
  std::unique_ptr<SandboxInstance> start_cell(const InstancePlan& plan,
                                              const std::stop_token& stop) const;
  const MountPlan& programs();
  const fs::path& temporary();
  InstancePlan base_plan(Tier tier);
  InstancePlan plan_for(const Guards& guards, const std::vector<Need>& needs, bool writes = true);
  Environment environment_for(const ConfinedCommand& command);

  std::mutex planning_;  ///< For what is worked out once, and for the guarded paths.
  const Workspace& workspace_;
  GuardedPaths& guarded_;
  SandboxOptions options_;
  fs::path bubblewrap_ = find_own_program("bwrap").value_or("");
  std::optional<Tier> tier_;
  std::string shortfall_;
  std::optional<MountPlan> programs_;
  std::optional<TemporaryFolder> temporary_;
  Guards cell_guards_;
  std::unique_ptr<SandboxInstance> cell_;
};

}  // namespace tenon
