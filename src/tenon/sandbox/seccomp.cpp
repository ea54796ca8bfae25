#include "tenon/sandbox/seccomp.hpp"

#include <linux/capability.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <system_error>
#include <vector>

#include "tenon/os/fd.hpp"

namespace tenon {
namespace {

/// These change mounts or namespaces, access kernel state, or bypass this filter.
constexpr std::array kRefusedCalls = {
    "mount",       "umount2",         "pivot_root",    "chroot",         "fsopen",
    "fsmount",     "fspick",          "move_mount",    "open_tree",      "mount_setattr",
    "unshare",     "setns",           "keyctl",        "add_key",        "request_key",
    "bpf",         "perf_event_open", "userfaultfd",   "io_uring_setup", "open_by_handle_at",
    "init_module", "finit_module",    "delete_module", "kexec_load",     "kexec_file_load",
    "reboot",      "swapon",          "swapoff",       "syslog"};

/// Without an IPC namespace, these can reach the user's other programs.
constexpr std::array kSharedIpcCalls = {"shmget",  "shmat",     "shmctl",    "msgget", "msgsnd",
                                        "msgrcv",  "msgctl",    "semget",    "semop",  "semctl",
                                        "mq_open", "mq_unlink", "semtimedop"};

constexpr scmp_datum_t kLow32Bits = 0xFFFFFFFF;  // The kernel ignores the rest of an int.

class Filter {
 public:
  explicit Filter(std::uint32_t default_action = SCMP_ACT_ALLOW)
      : context_(seccomp_init(default_action), seccomp_release) {}

  void allow(const char* name) {
    check(seccomp_rule_add_array(context_.get(), SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name),
                                 0, nullptr));
  }

  void refuse(const char* name, std::initializer_list<scmp_arg_cmp> conditions = {},
              unsigned error = EPERM) {
    const int number = seccomp_syscall_resolve_name(name);
    check(seccomp_rule_add_array(context_.get(), SCMP_ACT_ERRNO(error), number,
                                 static_cast<unsigned>(conditions.size()), conditions.begin()));
  }

  void allow_only_socket_families(const std::vector<scmp_datum_t>& families) {
    const scmp_datum_t end = families.empty() ? 0 : std::ranges::max(families) + 1;
    refuse("socket", {{0, SCMP_CMP_GE, end, 0}});
    for (scmp_datum_t family = 0; family < end; ++family) {
      if (std::ranges::count(families, family) == 0)
        refuse("socket", {{0, SCMP_CMP_EQ, family, 0}});
    }
  }

  void load() { check(seccomp_load(context_.get())); }

 private:
  static void check(int result) {
    if (result < 0) throw std::system_error(-result, std::generic_category(), "Cannot use seccomp");
  }

  std::unique_ptr<void, void (*)(void*)> context_;
};

/// Root keeps its file capabilities, so that it can work in another user's workspace. With
/// no-new-privileges, running a program does not restore the other capabilities.
void drop_capabilities(SystemCallPolicy policy) {
  // Landlock can't limit these two to the workspace.
  const std::uint32_t ownership = policy.namespaces ? (1U << CAP_CHOWN) | (1U << CAP_FOWNER) : 0;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> sets{};
  if (::syscall(SYS_capget, &header, sets.data()) != 0) throw_errno("Cannot read capabilities");
  const std::uint32_t kept = sets[0].permitted & ((1U << CAP_DAC_OVERRIDE) | ownership);
  sets = {{{kept, kept, 0}, {}}};
  if (::syscall(SYS_capset, &header, sets.data()) != 0) throw_errno("Cannot drop capabilities");
}

/// Landlock's port rules cover neither other protocols, nor a connection that `send` opens.
void allow_only_plain_tcp(Filter& filter) {
  constexpr scmp_datum_t kTypeMask = 0xF;
  for (const scmp_datum_t family : std::initializer_list<scmp_datum_t>{AF_INET, AF_INET6}) {
    const scmp_arg_cmp is_family{0, SCMP_CMP_EQ, family, 0};
    for (scmp_datum_t type = 0; type <= kTypeMask; ++type) {
      if (type != SOCK_STREAM)
        filter.refuse("socket", {is_family, {1, SCMP_CMP_MASKED_EQ, kTypeMask, type}});
    }
    filter.refuse("socket", {is_family, {2, SCMP_CMP_GT, IPPROTO_TCP, 0}});
  }
  for (const auto& [name, flags] : {std::pair("sendto", 3U), {"sendmsg", 2U}, {"sendmmsg", 3U}})
    filter.refuse(name, {{flags, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN}});
}

void restrict_sockets(Filter& filter, SystemCallPolicy policy) {
  const bool isolated = policy.namespaces && policy.network == NetworkAccess::none;
  std::vector<scmp_datum_t> families;
  if (isolated || policy.network != NetworkAccess::none) families = {AF_INET, AF_INET6, AF_NETLINK};
  // Unix sockets would reach the user's desktop, agents and daemons, even an unconnected pair.
  const bool allows_unix = isolated || policy.unix_sockets;
  if (allows_unix) families.push_back(AF_UNIX);
  filter.allow_only_socket_families(families);
  if (policy.network == NetworkAccess::some_ports) allow_only_plain_tcp(filter);
  if (allows_unix) return;
  for (const scmp_datum_t type : {SOCK_DGRAM, SOCK_RAW}) {
    filter.refuse("socketpair", {{1, SCMP_CMP_MASKED_EQ, 0xF, type}});
  }
}

}  // namespace

void restrict_system_calls(SystemCallPolicy policy) {
  drop_capabilities(policy);
  Filter filter;
  for (const char* name : kRefusedCalls) filter.refuse(name);
  filter.refuse("clone", {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}});
  filter.refuse("clone3", {}, ENOSYS);  // Its flags can't be inspected; libc falls back to clone.
  filter.refuse("ioctl", {{1, SCMP_CMP_MASKED_EQ, kLow32Bits, TIOCSTI}});
  restrict_sockets(filter, policy);
  if (!policy.namespaces) {
    for (const char* name : kSharedIpcCalls) filter.refuse(name);
  }
  filter.load();
}

void allow_only_computing() {
  Filter filter(SCMP_ACT_ERRNO(EPERM));
  for (const char* name : {"read", "write", "brk", "mmap", "mmap2", "mremap", "munmap", "mprotect",
                           "madvise", "futex", "sigaltstack", "exit_group"})
    filter.allow(name);
  // UBSan tests an address by writing it to a pipe of its own, which reaches nothing else.
  for (const char* name : {"pipe", "pipe2", "close"}) filter.allow(name);
  filter.load();
}

}  // namespace tenon
