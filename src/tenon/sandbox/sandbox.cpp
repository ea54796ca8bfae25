#include "tenon/sandbox/sandbox.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <future>

#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/sandbox/git_hooks.hpp"
#include "tenon/sandbox/landlock.hpp"

namespace tenon {
namespace {

bool wants(const std::vector<Need>& needs, Need::Kind kind) {
  return std::ranges::count(needs, kind, &Need::kind) > 0;
}

std::vector<fs::path> paths_among(const std::vector<Need>& needs) {
  std::vector<fs::path> paths;
  for (const Need& need : needs) {
    if (need.kind == Need::Kind::path) paths.emplace_back(need.path);
  }
  return paths;
}

/// A path that the user grants lifts the guards at and above it, but not those beneath it.
bool is_lifted(const Guard& guard, const std::vector<Need>& needs) {
  for (const fs::path& path : paths_among(needs)) {
    if (!is_beneath(path, guard.grant.path)) continue;
    if (guard.kind == GuardKind::tenon)
      throw Refusal(path.string() + " belongs to tenon itself, so it can't be granted.");
    return true;
  }
  return guard.kind == GuardKind::git && wants(needs, Need::Kind::git);
}

/// Without its owner's rights on the root, no later command or undo could work.
auto keep_root_accessible(const Workspace& workspace) {
  const unsigned rights = status_of(workspace.open_folder({"."}).get()).mode & S_IRWXU;
  return ScopeExit([&workspace, rights] { workspace.add_root_rights(rights); });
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

/// /proc/net/unix has each path as it was bound, so it may be relative to an unknown folder.
bool lists_socket(std::string_view table, const fs::path& socket) {
  for (std::string_view rest = socket.native(); !rest.empty();
       rest.remove_prefix(std::min(rest.find('/'), rest.size() - 1) + 1)) {
    for (const std::string_view start : {" ", " ./", " ../"}) {
      if (contains(table, fmt::format("{}{}\n", start, rest))) return true;
    }
  }
  return false;
}

}  // namespace

Sandbox::Sandbox(const GuardedPaths& guarded, SandboxOptions options)
    : workspace_(guarded.workspace()),
      options_(std::move(options)),
      finder_(guarded, options_.was_in_command),
      env_file_(real_path(guarded.options().env_file)),
      tier_(options_.tier) {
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
  return find_outside(name, options_.environment, workspace_.root());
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
  const Access usual = options_.read_only || !writes ? Access::read : Access::write;
  mounts.add(workspace_.root(), usual);

  const Access git = wants(needs, Need::Kind::git) ? usual : Access::read;
  for (const fs::path& folder : worktree_repository(workspace_.root())) mounts.add(folder, git);
  if (wants(needs, Need::Kind::git)) {  // A commit needs the user's name and ignore rules.
    const fs::path home = value_of(options_.environment, "HOME");
    for (const char* name : {".gitconfig", ".gitignore", ".gitignore_global", ".config/git/config",
                             ".config/git/ignore", ".config/git/attributes"})
      mounts.add(home / name, Access::read);
  }
  plan.granted = paths_among(needs);
  for (const fs::path& path : plan.granted) mounts.grants.push_back({path, Access::write});
  for (const Guard& guard : guards) {
    if (!is_lifted(guard, needs)) apply_guard(mounts, guard);
  }
  std::error_code unwritable;  // Commands must still run.
  make_private_folders(options_.outputs, unwritable);
  mounts.add(options_.outputs, Access::read);
  return plan;
}

Sandbox::Guards Sandbox::current_guards(const std::vector<Need>& needs,
                                        const std::stop_token& stop) {
  if (tier() == Tier::off) return {};
  Guards guards = finder_.of_user(paths_among(needs));
  if (tier() == Tier::landlock) {
    // Under Landlock a guard makes its folder unwritable, which is too much for a project's file.
    std::erase_if(guards, [&](const Guard& guard) {
      return guard.grant.path == env_file_ && is_beneath(env_file_, workspace_.root());
    });
    return guards;
  }
  std::ranges::move(finder_.in_workspace(stop), std::back_inserter(guards));
  if (landlock_isolates_sockets())
    std::erase_if(guards, [](const Guard& guard) { return guard.kind == GuardKind::socket; });
  return guards;
}

/// The instance has its own network namespace, whose table lists the sockets that it has bound.
void Sandbox::drop_own_sockets(Guards& guards, const std::stop_token& stop) {
  const auto is_new = [&](const Guard& guard) {
    return guard.kind == GuardKind::socket && std::ranges::count(instance_guards_, guard) == 0;
  };
  if (!instance_ || !instance_->alive() || std::ranges::none_of(guards, is_new)) return;
  std::string table;
  instance_->run({{"/bin/cat", "/proc/net/unix"}, "/", {}}, Clock::now() + std::chrono::seconds(10),
                 stop, [&](std::string_view bytes) {
                   table += bytes;
                   return true;
                 });
  std::erase_if(guards, [&](const Guard& guard) {
    return is_new(guard) && lists_socket(table, guard.grant.path);
  });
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
  const auto restore_root = keep_root_accessible(workspace_);
  Guards guards = current_guards(command.needs, stop);
  const Command request{command.argv, workspace_.root() / command.folder.text,
                        environment_for(command)};
  // A tripwire can't tell a command from the user, so it must not outlive the command.
  const bool has_tripwires =
      tier() == Tier::bubblewrap &&
      std::ranges::any_of(guards, [](const Guard& guard) { return !guard.tripwires.empty(); }) &&
      !plan_for(guards, {}).mounts.effective_tripwires().empty();
  if (has_tripwires) instance_.reset();
  if (has_tripwires || (!command.needs.empty() && tier() != Tier::off))
    return start_instance(plan_for(guards, command.needs), stop)
        ->run_last(request, deadline, stop, sink);
  drop_own_sockets(guards, stop);
  if (instance_ && (guards != instance_guards_ || !instance_->alive())) {
    sink(fmt::format(
        "[The sandbox was restarted because {}. Earlier background processes have ended.]\n",
        instance_->alive() ? "a protected path was added or removed" : "it had been killed"));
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
  const auto restore_root = keep_root_accessible(workspace_);
  const Guards guards = current_guards(command.needs, stop);
  InstancePlan plan = plan_for(guards, command.needs, rights.writes);
  plan.mounts.add(rights.code, Access::read);
  Command request{command.argv, workspace_.root() / command.folder.text, environment_for(command),
                  rights.input, rights.errors};
  lock.unlock();
  for (const auto& [name, value] : rights.variables) request.environment[name] = value;
  return start_instance(plan, stop)->run_last(request, deadline, stop, sink);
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
  const Fd ruleset = landlock_ruleset(mounts);
  // Landlock restricts a thread permanently, so use a temporary thread.
  return std::async(std::launch::async,
                    [&] {
                      enter_landlock(ruleset.get());
                      return std::make_unique<Process>(launch);
                    })
      .get();
}

}  // namespace tenon
