#include "tenon/sandbox/bubblewrap.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace tenon {
namespace {

/// Builds bubblewrap's arguments. Sources are passed as descriptors, opened with links forbidden,
/// so that a background process can't swap a link in and have its target mounted.
class Wrapper {
 public:
  Wrapper(Launch& launch, const InstancePlan& plan) : launch_(launch), plan_(plan) {}

  std::vector<Fd> wrap() {
    const std::vector<Grant> grants = plan_.view.effective_grants();
    const bool whole_root = !grants.empty() && grants.front().path == "/";
    add_namespaces();
    if (whole_root) mount(grants.front());
    add({"--proc", "/proc", "--dev", "/dev", "--bind-fd", pass(open_without_links(plan_.temporary)),
         "/tmp"});
    cover_ways_through_tmp(grants);
    std::for_each(grants.begin() + (whole_root ? 1 : 0), grants.end(),
                  [this](const Grant& grant) { mount(grant); });
    add_links(grants);
    // Or a write outside would seem to succeed, and then vanish.
    if (!whole_root) covers_.emplace_back("/");
    for (const fs::path& cover : covers_) add({"--remount-ro", cover});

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
    if (!plan_.network) add({"--unshare-net"});
    // Root does without a user namespace where it can: in one, other users' files are closed to it.
    if (::geteuid() == 0 && ::prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN) != 1) add({"--unshare-user"});
  }

  /// The folders that lead to a workspace under /tmp would be made in the private one, writable.
  void cover_ways_through_tmp(const std::vector<Grant>& grants) {
    for (const Grant& grant : grants) {
      if (grant.path == "/tmp") return;
      if (!is_beneath(grant.path, "/tmp")) continue;
      const fs::path top = "/tmp" / *grant.path.lexically_relative("/tmp").begin();
      if (std::ranges::count(grants, top, &Grant::path) > 0 || std::ranges::count(covers_, top) > 0)
        continue;
      add({"--tmpfs", top});
      covers_.push_back(top);
    }
  }

  void mount(const Grant& grant) {
    Fd source = open_without_links(grant.path);
    if (!source) return;  // It has gone, and bubblewrap would leave a placeholder there.
    if (grant.access != Access::none) {
      add({grant.access == Access::write ? "--bind-fd" : "--ro-bind-fd", pass(std::move(source)),
           grant.path});
    } else if (status_of(source.get()).is_folder()) {
      add({"--tmpfs", grant.path});
      covers_.push_back(grant.path);
    } else {
      // Devices don't open on this mount. An empty file could be committed in the real one's place.
      add({"--ro-bind", "/dev/null", grant.path});
    }
  }

  void add_links(const std::vector<Grant>& grants) {
    for (const fs::path& link : std::set(plan_.view.links.begin(), plan_.view.links.end())) {
      const auto over = std::find_if(grants.rbegin(), grants.rend(), [&](const Grant& grant) {
        return is_beneath(link, grant.path);
      });
      std::error_code gone;
      const fs::path target = fs::canonical(link, gone);
      if (gone || (over != grants.rend() && over->access != Access::none)) continue;
      // The private /tmp outlasts one sandbox, and may have the link already.
      const bool made = is_beneath(link, "/tmp") &&
                        fs::is_symlink(plan_.temporary / link.lexically_relative("/tmp"), gone);
      if (!made) add({"--symlink", target, link});
    }
  }

  Launch& launch_;
  const InstancePlan& plan_;
  std::vector<std::string> arguments_;
  std::vector<Fd> opened_;
  std::vector<fs::path> covers_;
};

}  // namespace

std::vector<Fd> wrap_in_bubblewrap(Launch& launch, const InstancePlan& plan) {
  return Wrapper(launch, plan).wrap();
}

}  // namespace tenon
