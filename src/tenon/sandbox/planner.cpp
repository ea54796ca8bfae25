#include "tenon/sandbox/planner.hpp"

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/sandbox/relays.hpp"

namespace tenon {
namespace {

std::vector<fs::path> paths_among(const std::vector<Need>& needs) {
  std::vector<fs::path> paths;
  for (const Need& need : needs) {
    if (need.is_path()) paths.emplace_back(need.target);
  }
  return paths;
}

/// The most that the needs allow at a guard. A path lifts the guards at and above it, but not those
/// beneath it.
Access granted_at(const Guard& guard, const Rights& rights) {
  Access most = Access::none;
  for (const Need& need : rights.needs) {
    if (!need.is_path() || !is_beneath(need.target, guard.grant.path)) continue;
    if (guard.kind == GuardKind::tenon)
      throw Refusal(need.target + " belongs to tenon itself, so it can't be granted.");
    const Access asked = need.kind == Need::Kind::read ? Access::read : Access::write;
    if (guard.kind == GuardKind::denied && asked > guard.grant.access)
      throw Refusal("A --deny rule covers " + need.target + ".");
    most = std::max(most, asked);
  }
  if ((guard.kind == GuardKind::git || guard.kind == GuardKind::tracked_settings) &&
      wants(rights.needs, Need::Kind::git))
    return Access::write;
  // Nothing would check afterwards that a job has not written a stand-in there.
  if (guard.grant.content && wants(rights.needs, Need::Kind::secrets))
    return std::max(most, rights.is_job ? Access::read : Access::write);
  return most;
}

/// No user is present to read a pager, close an editor or type a password.
void make_unattended(Environment& environment) {
  for (const char* name : {"PAGER", "GIT_PAGER", "MANPAGER"}) environment[name] = "cat";
  for (const char* name : {"EDITOR", "VISUAL"}) environment[name] = "false";
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "GIT_ASKPASS", "SSH_ASKPASS",
                           "SUDO_ASKPASS", "GPG_TTY", "TMUX", "OLDPWD", "TENON_ENGINE_INSTALLER",
                           "TENON_LLAMA_CPP_INSTALLER", "GIT_SEQUENCE_EDITOR", kCallsVariable}) {
    environment.erase(name);
  }
  environment["GIT_EDITOR"] = "true";  // It accepts the message that git proposes.
  environment["TERM"] = "dumb";
  environment["GIT_TERMINAL_PROMPT"] = "0";
  environment["PYTHONUNBUFFERED"] = "1";  // Otherwise a timeout loses buffered output.
}

}  // namespace

Planner::Planner(const Areas& areas, const Environment& environment, fs::path home)
    : areas_(areas), environment_(environment), home_folder_(std::move(home)) {
  for (const Area& area : areas.folders()) finders_.emplace_back(area.paths);
  if (setup_.home().empty() || std::ranges::any_of(areas.folders(), [](const Area& area) {
        return area.access == Access::write && area.paths.contains_home();
      }))
    home_folder_.clear();
}

const MountPlan& Planner::programs() {
  if (programs_) return *programs_;
  std::vector<fs::path> writable;
  for (const Area& area : areas_.folders()) {
    if (area.access == Access::write) writable.push_back(area.root());
  }
  return programs_.emplace(program_mounts(environment_, writable));
}

PrivateHome* Planner::home() {
  if (const fs::path folder = std::exchange(home_folder_, {}); !folder.empty()) {
    try {
      home_.emplace(folder, setup_);
      for (const auto& [name, text] : git_.included_from_home()) home_->copy_settings(name, text);
    } catch (const std::runtime_error&) {  // Commands must run even if the state is unwritable.
    }
  }
  return home_ ? &*home_ : nullptr;
}

Guards Planner::guards_in(const Area& area, GuardFinder& finder, const Rights& rights,
                          const std::stop_token& stop) const {
  const bool is_workspace = &area == &areas_.workspace();
  Guards found = rights.tier == Tier::off ? Guards()
                                          : finder.of_user(is_workspace ? paths_among(rights.needs)
                                                                        : std::vector<fs::path>());
  // Under Landlock a guard makes its folder unwritable, which is too much for a project's file.
  if (rights.tier == Tier::off ||
      (rights.tier == Tier::landlock && area.access == Access::write && !rights.was_not_asked)) {
    const fs::path env_file = real_path(area.paths.options().env_file);
    std::erase_if(found, [&](const Guard& guard) {
      return guard.grant.path == env_file && is_beneath(env_file, area.root());
    });
    finder.mask_top_level();
    return found;
  }
  for (Guard& guard : finder.in_workspace(stop)) {
    const auto owner = std::ranges::find_if(areas_.folders(), [&](const Area& one) {
      return is_beneath(guard.grant.path, one.root());
    });
    const bool is_covered = guard.kind == GuardKind::socket && landlock_isolates_sockets();
    if (!is_covered && (is_workspace || owner == areas_.folders().end() || &*owner == &area))
      found.push_back(std::move(guard));
  }
  return found;
}

Guards Planner::guards(const Rights& rights, const std::stop_token& stop) {
  Guards all;
  auto finder = finders_.begin();
  for (const Area& area : areas_.folders())
    std::ranges::move(guards_in(area, *finder++, rights, stop), std::back_inserter(all));
  for (const fs::path& path :
       rights.tier == Tier::bubblewrap ? paths_among(rights.needs) : std::vector<fs::path>())
    std::ranges::move(secrets_in(path, stop), std::back_inserter(all));
  if (rights.tier == Tier::off) return all;
  if (!shared_guards_) {
    Guards found;
    for (const fs::path& folder : shared_)
      std::ranges::move(secrets_in(real_path(folder), stop), std::back_inserter(found));
    shared_guards_ = std::move(found);
  }
  std::ranges::copy(*shared_guards_, std::back_inserter(all));
  return all;
}

bool Planner::share_folders(std::vector<fs::path> folders) {
  // A command could turn an exposed folder into a link to anything.
  std::erase_if(folders, [this](const fs::path& folder) {
    return is_beneath(setup_.home(), real_path(folder)) || areas_.is_exposed(folder);
  });
  if (folders == shared_) return false;
  shared_ = std::move(folders);
  shared_guards_.reset();
  return true;
}

/// For a granted folder. The home folder and the system's are too large to search.
Guards Planner::secrets_in(const fs::path& folder, const std::stop_token& stop) {
  const auto contains_it = [&path = folder](const fs::path& above) {
    return is_beneath(path, above);
  };
  if (!fs::is_directory(folder) || is_beneath(setup_.home(), folder) ||
      programs().access_to(folder) != Access::none ||
      std::ranges::any_of(std::array{"/proc", "/sys", "/dev"}, contains_it) ||
      std::ranges::any_of(areas_.folders(), contains_it, &Area::root))
    return {};
  const Workspace tree(folder);
  GuardOptions options = areas_.workspace().paths.options();
  options.name_of = [&](const InsidePath& path) { return (folder / path.text).string(); };
  const GuardedPaths paths(tree, std::move(options));
  Guards found = GuardFinder(paths).in_workspace(stop);
  std::erase_if(found, [](const Guard& guard) {
    return !guard.grant.content && guard.kind != GuardKind::denied;
  });
  return found;
}

void Planner::add_folders(MountPlan& mounts, const Rights& rights) {
  const Access usual = rights.writes ? Access::write : Access::read;
  const Access git = wants(rights.needs, Need::Kind::git) ? usual : Access::read;
  for (const fs::path& folder : git_.named_folders()) mounts.add(folder, Access::read);
  for (const fs::path& folder : shared_) mounts.add(folder, Access::read);
  for (const Area& area : areas_.folders()) {
    mounts.add(area.root(), std::min(area.access, usual));
    mounts.listable.push_back(area.root());
    // An added folder may contain the workspace, which must stay in its place.
    for (fs::path inner = areas_.workspace().root();
         area.access == Access::write && inner != area.root() && is_beneath(inner, area.root());
         inner = inner.parent_path())
      mounts.pins.insert(inner);
  }
  if (const std::optional<Repository>& repository = areas_.repository()) {
    // A checkout changes files all over the work tree.
    for (const fs::path& folder : {repository->worktree, repository->git_folder}) {
      if (mounts.access_to(folder) < git) mounts.add(folder, git);
    }
    // git would take the other work trees for deleted, and remove their indexes.
    for (const fs::path& link : worktree_links(*repository)) {
      if (mounts.access_to(link) == Access::none) mounts.add(link, Access::read);
    }
  }
  for (const Need& need : rights.needs) {
    const Access asked = need.kind == Need::Kind::read ? Access::read : Access::write;
    if (need.is_path() && mounts.access_to(need.target) <= asked)
      mounts.grants.push_back({need.target, asked});
  }
}

InstancePlan Planner::plan(const Rights& rights, const Guards& guards) {
  InstancePlan plan{.tier = rights.tier};
  if (rights.tier == Tier::off) return plan;
  plan.network = wants(rights.needs, Need::Kind::network);
  plan.temporary = areas_.temporary();
  for (const std::string& path : targets_of(rights.needs, Need::Kind::path))
    plan.granted.emplace_back(path);
  MountPlan& mounts = plan.mounts = programs();
  add_system_settings(mounts);
  if (home() != nullptr) home()->add_downloads(mounts);
  add_folders(mounts, rights);
  // Jobs in other instances have their sockets there. The rule would cover what is mounted beneath.
  if (std::ranges::none_of(mounts.grants,
                           [](const Grant& grant) { return is_beneath(grant.path, "/tmp"); }))
    plan.granted.push_back(plan.temporary);
  for (Guard guard : guards) {
    guard.grant.access = std::max(guard.grant.access, granted_at(guard, rights));
    prepare_blanks(guard.grant, rights, guards);
    if (guard.grant.access != Access::write) apply_guard(mounts, guard);
  }
  std::error_code unwritable;  // Commands must still run.
  make_private_folders(areas_.outputs(), unwritable);
  mounts.add(areas_.outputs(), Access::read);
  for (const fs::path& path : rights.readable) mounts.add(path, Access::read);
  if (home() == nullptr) return plan;
  home()->link_grants(mounts);
  mounts.add(home()->path(), rights.writes ? Access::write : Access::read);
  return plan;
}

void Planner::prepare_blanks(Grant& grant, const Rights& rights, const Guards& guards) {
  if (!wants(rights.needs, Need::Kind::git))
    grant.git_obstacle.clear();
  else if (const fs::path tracked = first_tracked(grant.blanks);
           !tracked.empty() && !git_settings_file(rights, guards).filters_stand_ins)
    grant.git_obstacle = tracked;
  for (BlankFile& blank : grant.blanks)
    blank.source = source_of(blank, areas_.outputs() / "blanks");
}

GitSettings::GlobalFile Planner::git_settings_file(const Rights& rights, const Guards& guards) {
  GitSettings::StandIns stand_ins;
  for (const Guard& guard : guards) {
    if (guard.grant.content && granted_at(guard, rights) == Access::none)
      stand_ins[guard.grant.path] = false;
    for (const BlankFile& blank : guard.grant.blanks) stand_ins[blank.path] = blank.is_tracked;
  }
  try {
    return git_.global_file(stand_ins);
  } catch (const std::system_error&) {  // Commands must run even if the state is unwritable.
    return {"/dev/null"};
  }
}

Environment Planner::environment(const Rights& rights, const Guards& guards) {
  Environment environment = environment_;
  make_unattended(environment);
  if (rights.tier == Tier::off) return environment;
  if (!wants(rights.needs, Need::Kind::network)) forget_proxies(environment);
  const fs::path temporary = rights.tier == Tier::bubblewrap ? "/tmp" : areas_.temporary();
  environment["TMPDIR"] = environment["TMP"] = environment["TEMP"] = temporary;
  environment["GIT_CONFIG_GLOBAL"] = git_settings_file(rights, guards).path;
  if (home() != nullptr)
    home()->set_variables(environment, areas_);
  else
    environment["XDG_CONFIG_HOME"] = temporary / ".config";
  if (home() == nullptr || !rights.writes) {  // Many programs fail if their cache is read-only.
    environment["XDG_CACHE_HOME"] = temporary / ".cache";
    environment["npm_config_cache"] = temporary / ".cache/npm";
  }
  return environment;
}

}  // namespace tenon
