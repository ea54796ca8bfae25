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
constexpr std::uint64_t kScopeSocketsAndSignals = 3;
struct RulesetAttributes {
  std::uint64_t handled_files;
  std::uint64_t handled_network;
  std::uint64_t scoped;
};

constexpr std::uint64_t kReadRights =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr std::uint64_t kFileRights = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                                      LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;
constexpr std::uint64_t kDeviceRights =
    LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;

class RulesetBuilder {
 public:
  explicit RulesetBuilder(const std::vector<Grant>& grants) : grants_(grants) {
    const int version = landlock_version();
    handled_ = (kRefer - 1) | (version >= 2 ? kRefer : 0) | (version >= 3 ? kTruncate : 0);
    const RulesetAttributes attributes{handled_, 0, version >= 6 ? kScopeSocketsAndSignals : 0};
    ruleset_ = checked_fd(::syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0),
                          "Cannot make a Landlock ruleset");
  }

  Fd build() {
    for (const Grant& grant : grants_) {
      if (grant.access == Access::write) allow(grant.path, ~kDeviceRights);
      if (grant.access == Access::read) allow_reading(grant.path);
    }
    return std::move(ruleset_);
  }

 private:
  void allow_reading(const fs::path& path) {
    const auto denied = std::ranges::find_if(grants_, [&](const Grant& grant) {
      return grant.access == Access::none && is_beneath(grant.path, path);
    });
    if (denied == grants_.end()) return allow(path, kReadRights);
    if (denied->path == path) return;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(path, ignored)) allow_reading(entry.path());
  }

  void allow(const fs::path& path, std::uint64_t rights) {
    const Fd fd = open_without_links(path);
    if (!fd) return;
    if (!status_of(fd.get()).is_folder()) rights &= kFileRights;
    const landlock_path_beneath_attr rule{rights & handled_, fd.get()};
    if (::syscall(SYS_landlock_add_rule, ruleset_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) !=
        0) {
      throw_errno("Cannot grant " + path.string());
    }
  }

  const std::vector<Grant>& grants_;
  std::uint64_t handled_;
  Fd ruleset_;
};

}  // namespace

int landlock_version() {
  return static_cast<int>(std::max(
      0L, ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION)));
}

Fd landlock_ruleset(const std::vector<Grant>& grants) { return RulesetBuilder(grants).build(); }

void enter_landlock(int ruleset) {
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      ::syscall(SYS_landlock_restrict_self, ruleset, 0) != 0) {
    throw_errno("Cannot enter Landlock");
  }
}

}  // namespace tenon
