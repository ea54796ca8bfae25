#include "tenon/sandbox/mount_plan.hpp"

#include <algorithm>
#include <map>

#include "tenon/core/text.hpp"
#include "tenon/sandbox/protection.hpp"

namespace tenon {

void MountPlan::add(const fs::path& path, Access access) {
  std::error_code missing;
  const fs::path real = real_path(path);
  if (real.empty()) return;
  grants.push_back({real, access});
  if (access == Access::none || real == path) return;
  fs::path walked;
  for (const fs::path& part : path) {
    walked /= part;
    if (fs::is_symlink(walked, missing)) links.push_back(walked);
    walked = fs::canonical(walked, missing);
  }
}

Access MountPlan::access_to(const fs::path& path) const {
  const Grant* closest = nullptr;
  for (const Grant& grant : grants) {
    if (is_beneath(path, grant.path) &&
        (closest == nullptr || is_beneath(grant.path, closest->path)))
      closest = &grant;
  }
  return closest == nullptr ? Access::none : closest->access;
}

std::vector<Tripwire> MountPlan::effective_tripwires() const {
  std::vector<Tripwire> effective;
  for (const Tripwire& tripwire : tripwires) {
    if (access_to(tripwire.path.parent_path()) == Access::write &&
        std::ranges::count(effective, tripwire) == 0)
      effective.push_back(tripwire);
  }
  return effective;
}

std::vector<Grant> MountPlan::effective_grants() const {
  std::map<fs::path, const Grant*> by_path;
  for (const fs::path& pin : pins) by_path[pin] = nullptr;
  for (const Grant& grant : grants) by_path[grant.path] = &grant;
  std::vector<Grant> effective;
  for (const auto& item : by_path) {
    const auto parent = std::find_if(effective.rbegin(), effective.rend(), [&](const Grant& grant) {
      return is_beneath(item.first, grant.path);
    });
    const Access inherited = parent == effective.rend() ? Access::none : parent->access;
    const Grant own = item.second == nullptr ? Grant{item.first, inherited} : *item.second;
    if (own.access != inherited || (inherited == Access::write && pins.contains(own.path)))
      effective.push_back(own);
  }
  return effective;
}

void add_system_settings(MountPlan& mounts) {
  for (const char* path : {"/etc", "/etc/resolv.conf", "/sys", "/var/lib/dpkg", "/var/lib/texmf",
                           "/var/lib/ca-certificates", "/var/cache/fontconfig"}) {
    mounts.add(path, Access::read);
  }
  if (fs::is_symlink("/var/run")) mounts.links.emplace_back("/var/run");  // For granted sockets.
  // File modes do not protect these from root, and root may run tenon.
  for (const char* path : {"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-",
                           "/etc/sudoers", "/etc/sudoers.d", "/etc/ssl/private", "/etc/wireguard",
                           "/etc/letsencrypt", "/etc/NetworkManager", "/etc/apt/auth.conf.d"}) {
    mounts.add(path, Access::none);
  }
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/etc/ssh", ignored)) {
    if (entry.path().native().ends_with("_key")) mounts.add(entry.path(), Access::none);
  }
}

Environment without_workspace_programs(Environment environment, const fs::path& workspace) {
  // If the workspace contains the system's programs, there would be nothing left to run.
  if (is_beneath("/usr/bin", workspace)) return environment;
  for (const std::string_view name : kCodeVariables) {
    const auto variable = environment.find(name);
    if (variable == environment.end()) continue;
    std::vector<std::string_view> folders = split(variable->second, ':');
    std::erase_if(folders, [&](const fs::path& path) {
      if (name == "PATH" && is_guarded_in_home(path, environment, workspace)) return false;
      return path.is_relative() || passes_through(path, workspace);
    });
    variable->second = join(folders, ":");
    if (folders.empty() && name != "PATH") environment.erase(variable);
  }
  for (const std::string_view name : kCodeOptionVariables) {
    const std::string value = value_of(environment, name);
    const auto has = [&](std::string_view part) { return contains(value, part); };
    if (std::ranges::any_of(std::array{"-r", "-I", "-M", "import", "loader", "agent"}, has))
      environment.erase(std::string(name));
  }
  return environment;
}

bool passes_through(const fs::path& path, const fs::path& folder) {
  const Guard way = trace({path, Access::read, GuardKind::secret});
  const auto is_inside = [&](const fs::path& step) { return is_beneath(step, folder); };
  return is_inside(way.grant.path) || std::ranges::any_of(way.folders, is_inside);
}

bool is_guarded_in_home(const fs::path& path, const Environment& environment,
                        const fs::path& workspace) {
  const fs::path home = real_path(value_of(environment, "HOME"));
  if (home.empty() || !is_beneath(home, workspace) || path.is_relative()) return false;
  const auto is_safe = [&](const fs::path& step) {
    return !is_beneath(step, workspace) ||
           (is_beneath(step, home) && step != home &&
            step.lexically_relative(home).native().starts_with('.'));
  };
  const Guard way = trace({path, Access::read, GuardKind::home});
  return way.inode != 0 && is_safe(way.grant.path) &&
         std::ranges::all_of(way.tripwires, is_safe, &Tripwire::path);
}

std::optional<fs::path> find_outside(std::string_view name, const Environment& environment,
                                     const fs::path& workspace) {
  const auto is_safe = [&](const fs::path& program) {
    return is_beneath("/usr/bin", workspace) || !passes_through(program, workspace);
  };
  return find_program(name, environment, is_safe);
}

}  // namespace tenon
