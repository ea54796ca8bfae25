#include "tenon/sandbox/landlock.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

namespace tenon {
namespace {

// The system's headers may be too old to define these.
constexpr std::uint64_t kRefer = 1U << 13U;
constexpr std::uint64_t kTruncate = 1U << 14U;
constexpr std::uint64_t kResolveUnix = 1U << 16U;
constexpr std::uint64_t kBindTcp = 1;
constexpr std::uint64_t kConnectTcp = 2;
constexpr int kPortRule = 2;
constexpr std::uint64_t kScopeSockets = 1;
constexpr std::uint64_t kScopeSignals = 2;
struct RulesetAttributes {
  std::uint64_t handled_files;
  std::uint64_t handled_network;
  std::uint64_t scoped;
};

constexpr std::uint64_t kReadRights =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr std::uint64_t kFileRights = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                                      LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate | kResolveUnix;
constexpr std::uint64_t kDeviceRights =
    LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;

Fd create_ruleset(std::uint64_t handled, std::uint64_t scoped, bool limits_ports = false) {
  const RulesetAttributes attributes{handled, limits_ports ? kBindTcp | kConnectTcp : 0, scoped};
  return checked_fd(::syscall(__NR_landlock_create_ruleset, &attributes, sizeof attributes, 0),
                    "Cannot make a Landlock ruleset");
}

void add_rule(int ruleset, const fs::path& path, std::uint64_t rights) {
  const Fd fd = open_without_links(path);
  if (!fd) return;
  if (!status_of(fd.get()).is_folder()) rights &= kFileRights;
  const landlock_path_beneath_attr rule{rights, fd.get()};
  if (::syscall(__NR_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
    throw_errno("Cannot grant " + path.string());
}

void allow_ports(int ruleset, const std::vector<int>& ports, std::uint64_t rights) {
  for (const int port : ports) {
    const std::array<std::uint64_t, 2> rule = {rights, static_cast<std::uint64_t>(port)};
    if (::syscall(__NR_landlock_add_rule, ruleset, kPortRule, rule.data(), 0) != 0)
      throw_errno("Cannot grant a port");
  }
}

class RulesetBuilder {
 public:
  RulesetBuilder(const MountPlan& mounts, bool limits_ports)
      : grants_(mounts.effective_grants()), tripwires_(mounts.effective_tripwires()) {
    const int version = landlock_version();
    handled_ = (kRefer - 1) | (version >= 2 ? kRefer : 0) | (version >= 3 ? kTruncate : 0);
    ruleset_ = create_ruleset(handled_ | (landlock_isolates_sockets() ? kResolveUnix : 0),
                              version >= 6 ? kScopeSockets | kScopeSignals : 0, limits_ports);
  }

  Fd build() {
    for (const Grant& grant : grants_) {
      if (grant.access != Access::none) allow(grant.path, grant.access);
    }
    return std::move(ruleset_);
  }

 private:
  void allow(const fs::path& path, Access access) {
    const auto lesser = std::ranges::find_if(grants_, [&](const Grant& grant) {
      return grant.access < access && is_beneath(grant.path, path);
    });
    const bool has_tripwire =
        access == Access::write && std::ranges::any_of(tripwires_, [&](const Tripwire& wire) {
          return is_beneath(wire.path, path);
        });
    if (lesser == grants_.end() && !has_tripwire)
      return add_rule(ruleset_.get(), path,
                      handled_ & (access == Access::write ? ~kDeviceRights : kReadRights));
    if ((lesser != grants_.end() && lesser->path == path) || !open_without_links(path)) return;
    if (access == Access::write) add_rule(ruleset_.get(), path, LANDLOCK_ACCESS_FS_READ_DIR);
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(path, ignored)) allow(entry.path(), access);
  }

  std::vector<Grant> grants_;
  std::vector<Tripwire> tripwires_;
  std::uint64_t handled_;
  Fd ruleset_;
};

}  // namespace

int landlock_version() {
  return static_cast<int>(std::max(
      0L, ::syscall(__NR_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION)));
}

bool landlock_isolates_sockets() { return landlock_version() >= 9; }

Fd landlock_ruleset(const MountPlan& mounts, const std::optional<PortRules>& ports) {
  Fd ruleset = RulesetBuilder(mounts, ports.has_value()).build();
  for (const fs::path& folder : mounts.listable)
    add_rule(ruleset.get(), folder, LANDLOCK_ACCESS_FS_READ_DIR);
  if (!ports) return ruleset;
  allow_ports(ruleset.get(), ports->connect, kConnectTcp);
  allow_ports(ruleset.get(), ports->bind, kBindTcp);
  return ruleset;
}

Fd socket_ruleset(const std::vector<fs::path>& allowed) {
  Fd ruleset = create_ruleset(kResolveUnix | kRefer, kScopeSockets);
  for (const fs::path& path : allowed) add_rule(ruleset.get(), path, kResolveUnix);
  return ruleset;
}

void allow_moves(int ruleset) { add_rule(ruleset, "/", kRefer); }

void enter_landlock(int ruleset) {
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      ::syscall(__NR_landlock_restrict_self, ruleset, 0) != 0) {
    throw_errno("Cannot enter Landlock");
  }
}

}  // namespace tenon
