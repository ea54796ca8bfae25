#include "tenon/sandbox/bubblewrap.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace tenon {
namespace {

constexpr std::size_t kMaxStandIns = 300;  // Each takes a descriptor. Further files are unreadable.

/// Builds bubblewrap's arguments. Sources are passed as descriptors, opened with links forbidden,
/// so that a background process can't swap a link in and have its target mounted.
class ArgumentBuilder {
 public:
  ArgumentBuilder(Launch& launch, const InstancePlan& plan) : launch_(launch), plan_(plan) {}

  std::vector<Fd> wrap() {
    const std::vector<Grant> grants = plan_.mounts.effective_grants();
    const bool whole_root = !grants.empty() && grants.front().path == "/";
    add_namespaces();
    if (whole_root) mount(grants.front());
    add({"--proc", "/proc", "--dev", "/dev", "--bind-fd", pass(open_without_links(plan_.temporary)),
         "/tmp"});
    if (plan_.calls)
      add({"--bind-fd", pass(open_without_links(plan_.calls->path())), plan_.calls->path_inside()});
    protect_parents_in_tmp(grants);
    std::for_each(grants.begin() + (whole_root ? 1 : 0), grants.end(),
                  [this](const Grant& grant) { mount(grant); });
    add_links(grants);
    // Otherwise a write outside the workspace would seem to succeed, and then be lost.
    if (!whole_root) read_only_mounts_.emplace_back("/");
    for (const fs::path& path : read_only_mounts_) add({"--remount-ro", path});

    const Fd& program = opened_.emplace_back(
        checked_fd(::open(launch_.argv.front().c_str(), O_PATH | O_CLOEXEC), launch_.argv.front()));
    launch_.argv.front() = "/proc/self/fd/" + std::to_string(launch_.fds.size());
    launch_.fds.push_back(program.get());
    add({"--chdir", "/", "--"});
    launch_.argv.insert(launch_.argv.begin(), arguments_.begin(), arguments_.end());
    return std::move(opened_);
  }

 private:
  void add(std::initializer_list<std::string> words) { arguments_.insert(arguments_.end(), words); }

  std::string pass(Fd fd) {
    launch_.fds.push_back(fd.get());
    opened_.push_back(std::move(fd));
    return std::to_string(launch_.fds.size() - 1);
  }

  void add_namespaces() {
    add({plan_.bubblewrap, "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts"});
    if (!plan_.network && !plan_.joins) add({"--unshare-net"});
    const bool is_root = ::geteuid() == 0;
    // Root avoids a user namespace if possible, because in one it can't access other users' files.
    if (is_root && ::prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN) != 1) add({"--unshare-user"});
    // In the user namespace that owns the network, any user appears as root.
    if (!is_root && plan_.joins)
      add({"--unshare-user", "--uid", std::to_string(::getuid()), "--gid",
           std::to_string(::getgid()), "--cap-drop", "ALL"});
  }

  /// Otherwise the parents of a workspace under /tmp would be writable folders in the private /tmp.
  void protect_parents_in_tmp(const std::vector<Grant>& grants) {
    for (const Grant& grant : grants) {
      if (grant.path == "/tmp") return;
      if (!is_beneath(grant.path, "/tmp")) continue;
      const fs::path top = "/tmp" / *grant.path.lexically_relative("/tmp").begin();
      if (std::ranges::count(grants, top, &Grant::path) > 0 ||
          std::ranges::count(read_only_mounts_, top) > 0)
        continue;
      add({"--tmpfs", top});
      read_only_mounts_.push_back(top);
    }
  }

  void mount(const Grant& grant) {
    Fd source = open_without_links(grant.path);
    if (!source) return;  // It no longer exists, and bubblewrap would create a placeholder.
    if (grant.access == Access::write && is_beneath(grant.path, "/dev") &&
        !is_beneath(grant.path, "/dev/shm")) {
      add({"--dev-bind", grant.path, grant.path});  // No command can put a link there.
    } else if (grant.access != Access::none) {
      add({grant.access == Access::write ? "--bind-fd" : "--ro-bind-fd", pass(std::move(source)),
           grant.path});
    } else if (grant.content && ++stand_ins_ <= kMaxStandIns) {
      add({"--ro-bind-data", pass(memory_file(*grant.content)), grant.path});
    } else if (status_of(source.get()).is_folder()) {
      add({"--tmpfs", grant.path});
      read_only_mounts_.push_back(grant.path);
      add_blanks(grant);
    } else if (grant.blanks.empty()) {
      put_device_at(grant.path);
    } else {
      add_blanks(grant);
    }
  }

  /// Devices can't be opened on this mount. An empty file could get committed over the real one.
  void put_device_at(const fs::path& path) { add({"--ro-bind", "/dev/null", path}); }

  void add_blanks(const Grant& grant) {
    if (!grant.git_obstacle.empty()) return put_device_at(grant.git_obstacle);
    for (const BlankFile& blank : grant.blanks)  // No command can put a link at a source.
      blank.source.empty() ? put_device_at(blank.path)
                           : add({"--ro-bind", blank.source, blank.path});
  }

  void add_links(const std::vector<Grant>& grants) {
    for (const fs::path& link : std::set(plan_.mounts.links.begin(), plan_.mounts.links.end())) {
      const auto over = std::find_if(grants.rbegin(), grants.rend(), [&](const Grant& grant) {
        return is_beneath(link, grant.path);
      });
      std::error_code gone;
      const fs::path target = real_path(link);
      if (target.empty() || (over != grants.rend() && over->access != Access::none)) continue;
      // The private /tmp outlives a sandbox instance, so it may already have the link.
      const bool made = is_beneath(link, "/tmp") &&
                        fs::is_symlink(plan_.temporary / link.lexically_relative("/tmp"), gone);
      if (!made) add({"--symlink", target, link});
    }
  }

  Launch& launch_;
  const InstancePlan& plan_;
  std::vector<std::string> arguments_;
  std::vector<Fd> opened_;
  std::size_t stand_ins_ = 0;
  std::vector<fs::path> read_only_mounts_;
};

}  // namespace

std::vector<Fd> wrap_in_bubblewrap(Launch& launch, const InstancePlan& plan) {
  return ArgumentBuilder(launch, plan).wrap();
}

}  // namespace tenon
