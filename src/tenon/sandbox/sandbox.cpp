#include "tenon/sandbox/sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "tenon/core/make_error.hpp"
#include "tenon/os/url.hpp"
#include "tenon/sandbox/landlock.hpp"

namespace tenon {
namespace {

bool wants(const std::vector<Need>& needs, Need::Kind kind) {
  return std::ranges::count(needs, kind, &Need::kind) > 0;
}

/// No user is present to read a pager, close an editor or type a password.
void make_unattended(Environment& environment) {
  for (const char* name : {"PAGER", "GIT_PAGER", "MANPAGER"}) environment[name] = "cat";
  for (const char* name : {"EDITOR", "VISUAL", "GIT_EDITOR"}) environment[name] = "false";
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "GIT_ASKPASS", "SSH_ASKPASS",
                           "SUDO_ASKPASS", "GPG_TTY", "TMUX", "OLDPWD", "TENON_ENGINE_INSTALLER"}) {
    environment.erase(name);
  }
  environment["TERM"] = "dumb";
  environment["GIT_TERMINAL_PROMPT"] = "0";
  environment["PYTHONUNBUFFERED"] = "1";  // Otherwise a timeout loses buffered output.
}

}  // namespace

Sandbox::Sandbox(const Workspace& workspace, GuardedPaths& guarded, SandboxOptions options)
    : workspace_(workspace), guarded_(guarded), options_(std::move(options)), tier_(options_.tier) {
  const std::string error = tier_ ? probe(*tier_) : "";
  if (error.empty()) return;
  throw config_error(
      "The sandbox {} is not available: {}\nFix that, or choose another with --sandbox.",
      name_of(*tier_), error);
}

Tier Sandbox::tier() {
  if (tier_) return *tier_;
  const std::string no_bubblewrap = probe(Tier::bubblewrap);
  if (no_bubblewrap.empty()) return tier_.emplace(Tier::bubblewrap);
  const std::string no_landlock = probe(Tier::landlock);
  shortfall_ =
      no_landlock.empty()
          ? fmt::format(
                "The sandbox is Landlock, because bubblewrap is not available ({}). Commands "
                "can change .git and .tenon, and read .env files in the workspace, and "
                "change the modes and times of your files outside it.",
                no_bubblewrap)
          : fmt::format(
                "There is no sandbox, so every command needs approval. Bubblewrap: {}. "
                "Landlock: {}.",
                no_bubblewrap, no_landlock);
  return tier_.emplace(no_landlock.empty() ? Tier::landlock : Tier::off);
}

std::string Sandbox::shortfall() {
  tier();
  return shortfall_;
}

std::string Sandbox::probe(Tier tier) {
  if (tier == Tier::off) return "";
  if (tier == Tier::landlock && landlock_version() < kLandlockForCommands) {
    return "it needs Linux 6.2 or later, with Landlock turned on";
  }
  if (tier == Tier::bubblewrap && probe_cache().is_valid()) return "";
  try {
    const InstancePlan plan = base_plan(tier);
    if (tier == Tier::bubblewrap && plan.bubblewrap.empty()) return "bwrap is not installed";
    const SandboxInstance instance(plan, {});
    if (tier == Tier::bubblewrap) probe_cache().write();
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

ProbeCache Sandbox::probe_cache() const { return {options_.probe_cache, bubblewrap_}; }

std::unique_ptr<SandboxInstance> Sandbox::start_instance(const InstancePlan& plan,
                                                         const std::stop_token& stop) const {
  try {
    return std::make_unique<SandboxInstance>(plan, stop);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    probe_cache().remove();  // The next start probes the tiers again.
    throw;
  }
}

std::optional<fs::path> Sandbox::find_own_program(std::string_view name) const {
  return find_program(name, without_workspace_programs(options_.environment, workspace_.root()));
}

const MountPlan& Sandbox::programs() {
  if (!programs_) programs_ = program_mounts(options_.environment, workspace_.root());
  return *programs_;
}

const fs::path& Sandbox::temporary() {
  if (!temporary_) {
    const std::string set = value_of(options_.environment, "TMPDIR");
    const fs::path parent = real_path(set);
    const bool usable = !parent.empty() && !is_beneath(parent, workspace_.root());
    temporary_.emplace((usable ? parent : fs::canonical("/tmp")) / "tenon-tmp-");
  }
  return temporary_->path();
}

InstancePlan Sandbox::base_plan(Tier tier) {
  InstancePlan plan{.tier = tier};
  if (tier == Tier::off) return plan;
  plan.mounts = programs();
  plan.temporary = temporary();
  plan.bubblewrap = bubblewrap_;
  return plan;
}

InstancePlan Sandbox::plan_for(const Guards& guards, const std::vector<Need>& needs, bool writes) {
  InstancePlan plan = base_plan(tier());
  plan.liveness_fd = options_.liveness_fd();
  plan.network = wants(needs, Need::Kind::network);
  MountPlan& mounts = plan.mounts;
  add_system_settings(mounts);
  for (const fs::path& path : options_.closed) mounts.add(path, Access::none);
  std::error_code unwritable;  // Commands must still run.
  make_private_folders(options_.outputs, unwritable);
  mounts.add(options_.outputs, Access::read);
  const Access usual = options_.read_only || !writes ? Access::read : Access::write;
  mounts.add(workspace_.root(), usual);

  const Access git = wants(needs, Need::Kind::git) ? usual : Access::read;
  for (const fs::path& folder : worktree_repository(workspace_)) mounts.add(folder, git);
  if (wants(needs, Need::Kind::git)) {  // A commit needs the user's name and ignore rules.
    const fs::path home = value_of(options_.environment, "HOME");
    for (const char* name : {".gitconfig", ".gitignore", ".gitignore_global", ".config/git/config",
                             ".config/git/ignore", ".config/git/attributes"})
      mounts.add(home / name, Access::read);
  }
  for (const auto& guard : guards) {
    mounts.grants.push_back({guard.grant.path, guard.is_git ? git : guard.grant.access});
  }
  for (const Need& need : needs) {
    if (need.kind == Need::Kind::path) mounts.grants.push_back({need.path, Access::write});
  }
  return plan;
}

Environment Sandbox::environment_for(const ConfinedCommand& command) {
  Environment environment = options_.environment;
  make_unattended(environment);
  environment["PWD"] =
      without_final_slashes((workspace_.root() / command.folder.text).lexically_normal());
  if (tier() == Tier::off) return environment;
  // The home folder is denied, and many programs fail if their cache or settings are unreadable.
  const fs::path folder = tier() == Tier::bubblewrap ? "/tmp" : temporary();
  environment["TMPDIR"] = environment["TMP"] = environment["TEMP"] = folder;
  environment["XDG_CACHE_HOME"] = folder / ".cache";
  environment["npm_config_cache"] = folder / ".cache/npm";
  // git distrusts another user's repository because its settings can run programs. Here those
  // programs are sandboxed.
  if (environment.try_emplace("GIT_CONFIG_COUNT", "1").second) {
    environment["GIT_CONFIG_KEY_0"] = "safe.directory";
    environment["GIT_CONFIG_VALUE_0"] = workspace_.root();
  }
  if (!wants(command.needs, Need::Kind::git)) {
    environment["XDG_CONFIG_HOME"] = folder / ".config";
    environment["GIT_CONFIG_GLOBAL"] = "/dev/null";
  }
  return environment;
}

CommandEnd Sandbox::run(const ConfinedCommand& command, Deadline deadline,
                        const std::stop_token& stop, const OutputSink& sink) {
  const Guards guards = tier() == Tier::bubblewrap ? guarded_.current_guards(stop) : Guards();
  const Command request{command.argv, workspace_.root() / command.folder.text,
                        environment_for(command)};
  if (!command.needs.empty() && tier() != Tier::off) {
    return start_instance(plan_for(guards, command.needs), stop)
        ->run(request, deadline, stop, sink);
  }
  if (instance_ && (guards != instance_guards_ || !instance_->alive())) {
    sink(fmt::format(
        "[The sandbox was restarted because {}. Earlier background processes have ended.]\n",
        instance_->alive() ? "a repository or a secret file was added or removed"
                           : "it had been killed"));
    instance_.reset();
  }
  if (!instance_) {
    instance_ = start_instance(plan_for(guards, {}), stop);
    instance_guards_ = guards;
  }
  const CommandEnd end = instance_->run(request, deadline, stop, sink);
  if (end.kind == CommandEnd::Kind::lost) instance_.reset();
  return end;
}

CommandEnd Sandbox::run_program(const ConfinedCommand& command, const ProgramRights& rights,
                                Deadline deadline, const std::stop_token& stop,
                                const OutputSink& sink) {
  std::unique_lock lock(mutex_);
  const Guards guards = tier() == Tier::bubblewrap ? guarded_.current_guards(stop) : Guards();
  InstancePlan plan = plan_for(guards, command.needs, rights.writes);
  plan.mounts.add(rights.code, Access::read);
  Command request{command.argv, workspace_.root() / command.folder.text, environment_for(command),
                  rights.input, rights.errors};
  lock.unlock();
  for (const auto& [name, value] : rights.variables) request.environment[name] = value;
  return start_instance(plan, stop)->run(request, deadline, stop, sink);
}

void Sandbox::set_read_only(bool read_only) {
  if (std::exchange(options_.read_only, read_only) != read_only) instance_.reset();
}

std::unique_ptr<Process> Sandbox::start_reader(Launch launch, const fs::path& folder) {
  std::string& name = launch.argv.front();
  const auto program = find_own_program(name);
  if (!program)
    throw tool_error("{} is not installed outside the workspace. Ask the user to install it.",
                     name);
  name = *program;
  if (landlock_version() == 0) return std::make_unique<Process>(launch);

  std::unique_lock lock(mutex_);
  MountPlan mounts = programs();
  lock.unlock();
  mounts.add(*program, Access::read);
  mounts.add("/dev/null", Access::write);
  mounts.add(folder, Access::read);
  const Fd ruleset = landlock_ruleset(mounts.effective_grants());
  // Landlock restricts a thread permanently, so use a temporary thread.
  return std::async(std::launch::async,
                    [&] {
                      enter_landlock(ruleset.get());
                      return std::make_unique<Process>(launch);
                    })
      .get();
}

}  // namespace tenon
