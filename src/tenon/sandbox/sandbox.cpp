#include "tenon/sandbox/sandbox.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <future>

#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/sandbox/own_sockets.hpp"
#include "tenon/sandbox/secret_backup.hpp"

namespace tenon {
namespace {

/// Without its owner's rights on the root, no later command or undo could work.
auto keep_root_accessible(const Workspace& workspace) {
  const unsigned rights = status_of(workspace.open_folder({"."}).get()).mode & S_IRWXU;
  return ScopeExit([&workspace, rights] { workspace.add_root_rights(rights); });
}

/// As the command sees it.
fs::path folder_of(const ConfinedCommand& command, const Areas& areas) {
  return without_final_slashes(
      (areas.workspace().root() / command.folder.name()).lexically_normal());
}

bool can_share_instance(const Rights& rights) {
  if (rights.tier == Tier::landlock) return rights.needs.empty() && !rights.was_not_asked;
  return rights.tier == Tier::off || std::ranges::all_of(rights.needs, &Need::is_relayed);
}

}  // namespace

Sandbox::Sandbox(const Areas& areas, SandboxOptions options)
    : areas_(areas), options_(std::move(options)) {
  if (options_.tier) choice();
}

const TierChoice& Sandbox::choice() {
  if (choice_) return *choice_;
  const auto empty_plan = [this](Tier tier, const fs::path& bubblewrap) {
    return InstancePlan{.tier = tier,
                        .mounts = planner_.programs(),
                        .temporary = areas_.temporary(),
                        .bubblewrap = bubblewrap,
                        .helper = helper()};
  };
  // The system's has its security fixes and its AppArmor profile, but it may be too old.
  std::vector<fs::path> bubblewraps;
  for (const auto& found : {find_own_program("bwrap"), bundled_.find("bwrap")}) {
    if (found && std::ranges::count(bubblewraps, *found) == 0) bubblewraps.push_back(*found);
  }
  return choice_.emplace(choose_tier(options_.tier, empty_plan, bubblewraps, probe_cache_file()));
}

fs::path Sandbox::probe_cache_file() const {
  return options_.cache.empty() ? fs::path() : options_.cache / "bubblewrap";
}

std::optional<fs::path> Sandbox::find_own_program(std::string_view name) const {
  const auto on_path = find_program(name, options_.environment, [this](const fs::path& program) {
    return areas_.is_exposed("/usr/bin") || !areas_.is_exposed(program);
  });
  return on_path ? on_path : bundled_.find(name);
}

Rights Sandbox::rights_of(const ConfinedCommand& command) {
  return {tier(), command.needs, !options_.read_only && !command.was_not_asked,
          command.was_not_asked};
}

Command Sandbox::request_for(const ConfinedCommand& command, const Rights& rights,
                             const Guards& guards) {
  Command request{command.argv, folder_of(command, areas_), planner_.environment(rights, guards)};
  request.environment["PWD"] = request.folder;
  const auto has_tracked_blank = [](const Guard& guard) {
    return !first_tracked(guard.grant.blanks).empty();
  };
  // Until git has compared the blanks, `git reset --hard` and `git restore` try to replace them.
  if (rights.tier == Tier::bubblewrap && wants(rights.needs, Need::Kind::git) &&
      std::ranges::any_of(guards, has_tracked_blank))
    request.argv.insert(
        request.argv.begin(),
        {"/bin/sh", "-c", R"(git update-index -q --refresh >/dev/null 2>&1 </dev/null; exec "$@")",
         "sh"});
  return request;
}

InstancePlan Sandbox::plan_for(const Rights& rights, const Guards& guards) {
  InstancePlan plan = planner_.plan(rights, guards);
  plan.bubblewrap = choice().bubblewrap;
  if (!plan.bubblewrap.empty() && !path_exists(plan.bubblewrap)) bundled_.throw_if_gone();
  plan.helper = helper();
  if (!rights.was_not_asked) plan.liveness_fd = options_.liveness_fd();
  return plan;
}

void Sandbox::add_call_folder(InstancePlan& plan) const {
  try {
    plan.calls = std::make_shared<CallFolder>(areas_.temporary().parent_path(),
                                              plan.tier == Tier::bubblewrap, helper());
    if (plan.mounts.access_to(plan.calls->client()) == Access::none)
      plan.mounts.add(plan.calls->client(), Access::read);
  } catch (const std::system_error&) {  // Commands must run even if the disk is full.
  }
}

std::shared_ptr<SandboxInstance> Sandbox::start_instance(InstancePlan plan,
                                                         const std::stop_token& stop) const {
  try {
    return std::make_shared<SandboxInstance>(plan, stop);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    // Some systems let only bubblewrap itself enter a namespace.
    if (std::exchange(plan.joins, nullptr)) return start_instance(std::move(plan), stop);
    try_remove(probe_cache_file());  // The next start probes again.
    throw;
  }
}

std::shared_ptr<SandboxInstance> Sandbox::start_on_network(InstancePlan plan,
                                                           const std::stop_token& stop) {
  if (!plan.network) plan.joins = network_.lock();
  add_call_folder(plan);
  std::shared_ptr<SandboxInstance> instance = start_instance(std::move(plan), stop);
  if (network_.expired()) network_ = instance->network();
  return instance;
}

void Sandbox::retire_session_instance(std::string_view reason) {
  bool had_leftovers = false;
  for (StartedCommand& started : leftovers_)
    had_leftovers = started.command.kill_leftovers() || had_leftovers;
  if (had_leftovers || (!leftovers_.empty() && !session_.instance->alive()))
    news_.push_back(
        fmt::format("The sandbox was restarted because {}. Earlier background processes have "
                    "ended, except jobs",
                    reason));
  leftovers_.clear();
  session_ = {};
}

std::shared_ptr<SandboxInstance> Sandbox::shared_instance(const Rights& rights, Guards guards,
                                                          const std::stop_token& stop) {
  SharedInstance& shared = rights.was_not_asked ? looking_ : session_;
  if (shared.instance && !rights.was_not_asked)
    drop_own_sockets(guards, shared.guards, *shared.instance, stop);
  if (shared.instance && shared.instance->alive() && guards == shared.guards)
    return shared.instance;
  if (shared.instance && !rights.was_not_asked)
    retire_session_instance(shared.instance->alive() ? "a protected path was added or removed"
                                                     : "it had been killed");
  InstancePlan plan = plan_for({rights.tier, {}, rights.writes, rights.was_not_asked}, guards);
  shared = {rights.was_not_asked ? start_instance(std::move(plan), stop)
                                 : start_on_network(std::move(plan), stop),
            std::move(guards)};
  return shared.instance;
}

bool Sandbox::has_tripwires(const Rights& rights, const Guards& guards) {
  return rights.tier == Tier::bubblewrap && rights.writes &&
         std::ranges::any_of(guards, [](const Guard& guard) { return !guard.tripwires.empty(); }) &&
         !planner_.plan({rights.tier}, guards).mounts.effective_tripwires().empty();
}

StartedCommand Sandbox::start(const ConfinedCommand& command, const Rights& rights,
                              const Guards& guards, const std::stop_token& stop) {
  std::erase_if(leftovers_, [](const StartedCommand& started) {
    return started.instance->alive() && !started.command.has_leftovers();
  });
  Command request = request_for(command, rights, guards);
  if (PrivateHome* home =
          rights.tier == Tier::off || rights.was_not_asked ? nullptr : planner_.home())
    home->link_downloads(join(command.argv, " "), request.folder, stop);
  // A tripwire can't tell a command from the user, so it must not outlive the command.
  const bool is_wired = has_tripwires(rights, guards);
  if (is_wired && session_.instance)
    retire_session_instance("a protected path was added or removed");
  std::shared_ptr<SandboxInstance> instance;
  Relays relays;
  const bool shares_instance = !is_wired && can_share_instance(rights);
  if (shares_instance) {
    instance = shared_instance(rights, guards, stop);
  } else {
    InstancePlan plan = plan_for(rights, guards);
    if (rights.tier == Tier::landlock)
      relays = relays_.open_for_landlock(rights.needs, plan.ports, request.environment);
    instance = start_on_network(std::move(plan), stop);
  }
  if (instance->network())
    relays = relays_.open(rights.needs, instance->network(), request.environment);
  auto listener = listen_for_calls(instance->calls(), command.on_call, request.environment);
  return {instance, std::move(relays), instance->start(request), !shares_instance,
          std::move(listener)};
}

/// Keeps what may outlive the command, and ends the rest.
void Sandbox::finish(StartedCommand started, const Rights& rights, CommandEnd& end,
                     const OutputSink& sink) {
  for (const auto& bridge :
       jobs_.any_runs() ? relays_.serving(rights.needs, started.instance->network()) : Bridges())
    jobs_.share(bridge);
  if (started.instance == session_.instance) {
    if (end.kind == CommandEnd::Kind::lost) return retire_session_instance("it had been killed");
    started.command.discard_output();
    if (started.command.has_leftovers()) leftovers_.push_back(std::move(started));
  } else if (started.has_own_instance) {
    const bool has_leftovers = started.command.has_lasting_leftovers();
    const std::string reverted = started.instance->shut_down();
    if (has_leftovers)
      news_.emplace_back(
          "The processes that this command left in the background have ended with it. To keep one "
          "running, start it as a job, with `background`");
    if (reverted.empty()) return;
    sink(reverted);
    end = {CommandEnd::Kind::blocked};
  }
}

/// Later sessions do not know the command, so what must be hidden is recorded now.
void Sandbox::judge_new_secrets(const ConfinedCommand& command, const Rights& rights,
                                std::chrono::system_clock::time_point began) noexcept {
  const auto now = std::chrono::system_clock::now();
  SecretFiles* files = areas_.workspace().paths.options().secret_files;
  // What such a command makes may be a copy of a real file, even if it names the copy.
  const bool saw_secrets = wants(rights.needs, Need::Kind::secrets);
  if (files == nullptr || (!saw_secrets && now - began < std::chrono::seconds(1))) return;
  if (saw_secrets)
    began -= std::chrono::milliseconds(10);  // Files get their times from a slow clock.
  try {
    files->add_long_command(std::chrono::nanoseconds(began.time_since_epoch()).count(),
                            std::chrono::nanoseconds(now.time_since_epoch()).count(),
                            saw_secrets ? "" : join(command.argv, " "));
    planner_.guards({rights.tier}, {});
  } catch (const std::exception&) {  // The next command reports it.
  }
}

CommandOutcome Sandbox::run(const ConfinedCommand& command, Deadline deadline,
                            const std::stop_token& stop, const OutputSink& sink) {
  const auto restore_root = keep_root_accessible(areas_.workspace().tree());
  const Rights rights = rights_of(command);
  const Guards guards = planner_.guards(rights, stop);
  const bool may_lift_stand_ins =
      wants(rights.needs, Need::Kind::secrets) || wants(rights.needs, Need::Kind::path);
  const SecretBackup backup(areas_, may_lift_stand_ins ? guards : Guards());
  const ScopeExit restore_secrets(
      [&] { std::ranges::move(backup.restore(), std::back_inserter(news_)); });
  const ScopeExit judge(
      [&, began = std::chrono::system_clock::now()] { judge_new_secrets(command, rights, began); });
  StartedCommand started = start(command, rights, guards, stop);
  const PrivateHome* home = rights.tier == Tier::off ? nullptr : planner_.home();
  CommandOutcome outcome{
      started.command.wait(deadline, stop, sink, side_channel(started.listener.get())),
      {areas_, planner_.setup(), options_.environment, rights, guards, started.instance->mounts(),
       folder_of(command, areas_), home == nullptr ? fs::path() : home->path()}};
  started.listener.reset();
  if (started.relays.proxy) outcome.confinement.host_failures = started.relays.proxy->failures();
  outcome.confinement.is_own_port = [this](int port) { return relays_.is_published(port); };
  finish(std::move(started), rights, outcome.end, sink);
  return outcome;
}

int Sandbox::start_job(const ConfinedCommand& command, JobLog log, const std::stop_token& stop) {
  jobs_.require_room();
  Rights rights = rights_of(command);
  rights.is_job = true;
  return jobs_.add(command.argv.back(), std::move(log),
                   start(command, rights, planner_.guards(rights, stop), stop));
}

std::vector<std::string> Sandbox::take_news() {
  std::ranges::move(jobs_.take_news(), std::back_inserter(news_));
  return std::exchange(news_, {});
}

CommandEnd Sandbox::run_program(const ConfinedCommand& command, const ProgramRights& program,
                                Deadline deadline, const std::stop_token& stop,
                                const OutputSink& sink) {
  std::unique_lock lock(mutex_);
  const auto restore_root = keep_root_accessible(areas_.workspace().tree());
  Rights rights = rights_of(command);
  rights.writes = rights.writes && program.writes;
  rights.readable = program.readable;
  const Guards guards = planner_.guards(rights, stop);
  Command request = request_for(command, rights, guards);
  InstancePlan plan = plan_for(rights, guards);
  lock.unlock();
  if (command.on_call) add_call_folder(plan);
  request.input = program.input;
  request.errors = program.errors;
  for (const auto& [name, value] : program.variables) request.environment[name] = value;
  const std::shared_ptr<CallFolder> calls = plan.calls;
  if (calls) calls->offer_python_module(request.environment);
  const auto listener = listen_for_calls(calls.get(), command.on_call, request.environment);
  return start_instance(std::move(plan), stop)
      ->run_last(request, deadline, stop, sink, side_channel(listener.get()));
}

void Sandbox::set_read_only(bool read_only) {
  if (std::exchange(options_.read_only, read_only) == read_only) return;
  if (read_only) jobs_.stop_all("because the mode became read-only");
  if (session_.instance) retire_session_instance("the mode changed");
}

void Sandbox::share_folders(std::vector<fs::path> folders) {
  if (!planner_.share_folders(std::move(folders))) return;
  looking_ = {};
  if (session_.instance) retire_session_instance("the skills changed");
}

std::string Sandbox::remark_on(const Need& need) {
  const std::optional<Repository>& repository = areas_.repository();
  if (need.kind == Need::Kind::git && repository &&
      repository->worktree != areas_.workspace().root())
    return fmt::format("That includes every file in {}.", repository->worktree.string());
  std::string remark = relays_.remark_on(need);
  if (need.is_relayed() && tier() == Tier::landlock)
    remark += std::string(remark.empty() ? "" : " ") +
              "Landlock limits only the port's number, not the address.";
  return remark;
}

std::unique_ptr<Process> Sandbox::start_reader(Launch launch, const fs::path& folder) {
  std::string& name = launch.argv.front();
  const auto program = find_own_program(name);
  if (!program) {
    bundled_.throw_if_gone();
    throw tool_error("{} is not installed outside the workspace. Ask the user to install it.",
                     name);
  }
  name = *program;
  if (landlock_version() == 0) return std::make_unique<Process>(launch);

  std::unique_lock lock(mutex_);
  MountPlan mounts = planner_.programs();
  lock.unlock();
  mounts.add(*program, Access::read);
  mounts.add("/dev/null", Access::write);
  mounts.add(folder, Access::read);
  if (areas_.repository()) mounts.add(areas_.repository()->top, Access::read);  // For ignore files.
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
