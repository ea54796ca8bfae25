#include "tenon/sandbox/mount_plan.hpp"

#include <algorithm>
#include <map>

#include "tenon/core/text.hpp"

namespace tenon {

bool is_beneath(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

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

std::vector<Grant> MountPlan::effective_grants() const {
  std::map<fs::path, Access> by_path;
  for (const Grant& grant : grants) by_path[grant.path] = grant.access;
  std::vector<Grant> effective;
  for (const auto& item : by_path) {
    const auto parent = std::find_if(effective.rbegin(), effective.rend(), [&](const Grant& grant) {
      return is_beneath(item.first, grant.path);
    });
    const Access inherited = parent == effective.rend() ? Access::none : parent->access;
    if (item.second != inherited) effective.push_back({item.first, item.second});
  }
  return effective;
}

void add_system_settings(MountPlan& mounts) {
  for (const char* path : {"/etc", "/etc/resolv.conf", "/sys", "/var/lib/dpkg", "/var/lib/texmf",
                           "/var/lib/ca-certificates", "/var/cache/fontconfig"}) {
    mounts.add(path, Access::read);
  }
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
  if (!environment.contains("PATH") || is_beneath("/usr/bin", workspace)) return environment;
  std::vector<std::string_view> folders = split(environment["PATH"], ':');
  std::erase_if(folders, [&](const fs::path& folder) {
    const fs::path real = real_path(folder);
    return real.empty() || folder.is_relative() || is_beneath(real, workspace) ||
           is_beneath(folder.lexically_normal(), workspace);
  });
  environment["PATH"] = join(folders, ":");
  return environment;
}

}  // namespace tenon
