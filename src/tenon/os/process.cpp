#include "tenon/os/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace tenon {
namespace {

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) {
    if (text.find('\0') != std::string::npos) {
      throw std::invalid_argument("A command can't contain a NUL character.");
    }
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

class SpawnSetup {
 public:
  explicit SpawnSetup(const Launch& launch) {
    const int count = std::max(3, static_cast<int>(launch.fds.size()));
    // Duplicate above all targets, so that placing one descriptor can't overwrite the next.
    for (const int fd : launch.fds) {
      copies_.push_back(fd < 0 ? Fd() : checked_fd(::fcntl(fd, F_DUPFD_CLOEXEC, count), "dup"));
    }
    copies_.resize(static_cast<std::size_t>(count));

    posix_spawn_file_actions_init(&actions_);
    if (launch.folder >= 0) posix_spawn_file_actions_addfchdir_np(&actions_, launch.folder);
    for (int target = 0; target < count; ++target) {
      if (const Fd& source = copies_[static_cast<std::size_t>(target)]) {
        posix_spawn_file_actions_adddup2(&actions_, source.get(), target);
      } else {
        posix_spawn_file_actions_addopen(&actions_, target, "/dev/null", O_RDWR, 0);
      }
    }
    posix_spawn_file_actions_addclosefrom_np(&actions_, count);

    sigset_t signals;
    posix_spawnattr_init(&attributes_);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  SpawnSetup(const SpawnSetup&) = delete;
  SpawnSetup& operator=(const SpawnSetup&) = delete;
  ~SpawnSetup() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  pid_t spawn(std::vector<std::string> argv, const Environment& environment) const {
    std::vector<std::string> variables;
    for (const auto& [name, value] : environment) {
      variables.push_back(fmt::format("{}={}", name, value));
    }
    pid_t pid = -1;
    const int error = ::posix_spawn(&pid, argv.front().c_str(), &actions_, &attributes_,
                                    c_strings(argv).data(), c_strings(variables).data());
    if (error != 0) {
      throw std::system_error(error, std::generic_category(), "Cannot run " + argv.front());
    }
    return pid;
  }

 private:
  std::vector<Fd> copies_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace

bool ExitStatus::was_aborted() const { return signal == SIGABRT; }

std::string describe(const ExitStatus& status) {
  if (status.signal == 0) return fmt::format("exit code {}", status.code);
  const char* name = ::sigabbrev_np(status.signal);
  return fmt::format("signal {} (SIG{})", status.signal, name == nullptr ? "RT" : name);
}

ExitStatus exit_status(int raw) {
  return WIFSIGNALED(raw) ? ExitStatus{0, WTERMSIG(raw)} : ExitStatus{WEXITSTATUS(raw), 0};
}

pid_t spawn(const Launch& launch) {
  return SpawnSetup(launch).spawn(launch.argv, launch.environment);
}

std::string_view started_path() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes it as a number.
  const auto* path = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  return path == nullptr ? "" : path;
}

bool is_in_shared_library() {
  static constexpr char kOwnData = 0;
  Dl_info own{};
  Dl_info program{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives this address as a number.
  const auto* headers = reinterpret_cast<const void*>(::getauxval(AT_PHDR));
  return ::dladdr(&kOwnData, &own) != 0 && ::dladdr(headers, &program) != 0 &&
         own.dli_fbase != program.dli_fbase;
}

void replace_process(std::vector<std::string> argv) {
  ::execv(argv.front().c_str(), c_strings(argv).data());
  throw_errno("Cannot run " + argv.front());
}

Process::Process(const Launch& launch)
    : pid_(spawn(launch)), exit_fd_(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0))) {
  if (exit_fd_) return;
  const int error = errno;
  kill_group();
  wait();
  throw std::system_error(error, std::generic_category(), "Cannot watch " + launch.argv.front());
}

Process::~Process() {
  kill_group();
  wait();
}

void Process::limit_memory(std::size_t bytes) const {
  const rlimit data{bytes, bytes};
  const rlimit core{1, 1};  // Unlike 0, this also disables the system's crash reporter.
  ::prlimit(pid_, RLIMIT_CORE, &core, nullptr);
  ::prlimit(pid_, RLIMIT_DATA, &data, nullptr);
}

void Process::kill_group() const {
  if (!status_) ::kill(-pid_, SIGKILL);  // After a wait, the id may have been reused.
}

ExitStatus Process::wait() {
  if (!status_) {
    int raw = 0;
    TEMP_FAILURE_RETRY(::waitpid(pid_, &raw, 0));
    status_ = exit_status(raw);
  }
  return *status_;
}

Launch tied_to(int lifeline, Launch launch) {
  constexpr const char* kWatchThenRun =
      R"((read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-)";
  launch.argv.insert(launch.argv.begin(), {"/bin/sh", "-c", kWatchThenRun, "sh"});
  launch.fds.resize(3, -1);
  launch.fds.push_back(lifeline);
  return launch;
}

PumpEnd pump_output(int output, int exit_fd, Deadline deadline, const std::stop_token& stop,
                    const OutputSink& sink, const SideChannel& side) {
  constexpr std::string_view kWhat = "Cannot read a program's output";
  std::array<char, 65536> buffer;
  for (Deadline pause_end = kNever;;) {
    const auto ready =
        wait_readable({exit_fd, side.fd, output}, std::min(deadline, pause_end), stop);
    if (!ready && pause_end >= deadline) return PumpEnd::timed_out;
    pause_end = ready ? Clock::now() + kOutputPause : kNever;
    if (!ready && !sink({})) return PumpEnd::satisfied;
    if (!ready) continue;
    if (*ready == 0) break;
    if (*ready == 1) {
      side.serve(deadline);
      continue;
    }
    const std::size_t size = read_some(output, buffer, kWhat);
    if (size == 0) output = -1;
    if (size > 0 && !sink({buffer.data(), size})) return PumpEnd::satisfied;
  }
  int left = 0;
  if (output < 0 || ::ioctl(output, FIONREAD, &left) != 0 || left == 0) return PumpEnd::exited;
  return sink(read_up_to(output, static_cast<std::size_t>(left), kWhat)) ? PumpEnd::exited
                                                                         : PumpEnd::satisfied;
}

}  // namespace tenon
