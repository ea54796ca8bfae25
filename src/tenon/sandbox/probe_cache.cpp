#include "tenon/sandbox/probe_cache.hpp"

#include <fmt/format.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace tenon {
namespace {

/// These identify the boot, and control whether namespaces can be created.
constexpr std::array kKeyFiles = {"/proc/sys/kernel/random/boot_id",
                                  "/proc/sys/user/max_user_namespaces",
                                  "/proc/sys/user/max_mnt_namespaces",
                                  "/proc/sys/user/max_net_namespaces",
                                  "/proc/sys/user/max_pid_namespaces",
                                  "/proc/sys/kernel/unprivileged_userns_clone",
                                  "/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
                                  "/proc/self/attr/current"};

std::string identity_of(const fs::path& path) {
  struct stat status {};
  ::stat(path.c_str(), &status);
  return fmt::format("{}:{}:{}", status.st_dev, status.st_ino,
                     status.st_size == 0 ? 0 : status.st_ctime);
}

}  // namespace

ProbeCache::ProbeCache(fs::path file, std::span<const fs::path> programs)
    : file_(std::move(file)),
      key_(fmt::format("version 1\n{} {} {} {} {} {}\n", identity_of("/proc/self/ns/user"),
                       identity_of("/proc/self/ns/mnt"), ::geteuid(), ::prctl(PR_GET_SECCOMP),
                       ::prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0),
                       ::prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN))) {
  for (const fs::path& program : programs) key_ += identity_of(program) + "\n";
  for (const char* path : kKeyFiles) key_ += read_or_empty(path) + "\n";
}

bool ProbeCache::is_valid() const { return read_or_empty(file_) == key_; }

void ProbeCache::write() const {
  try {
    if (!file_.empty()) write_private_file(file_, key_);
  } catch (const std::system_error&) {  // The next start tries again.
  }
}

}  // namespace tenon
