#include "tenon/os/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace tenon {
bool ExitStatus::was_aborted() const { return signal == SIGABRT; }

std::string describe(const ExitStatus& status) {
  if (status.signal == 0) return fmt::format("exit code {}", status.code);
  // glibc has a function for this only since 2.32. The numbers are those of x86, Arm and RISC-V.
  constexpr std::array kNames = {
      "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
      "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
      "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "POLL", "PWR",  "SYS"};
  const auto index = static_cast<std::size_t>(status.signal - 1);
  return fmt::format("signal {} (SIG{})", status.signal,
                     index < kNames.size() ? kNames.at(index) : "RT");
}

ExitStatus exit_status(int raw) {
  return WIFSIGNALED(raw) ? ExitStatus{0, WTERMSIG(raw)} : ExitStatus{WEXITSTATUS(raw), 0};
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

Process::Process(const Launch& launch)
    : pid_(spawn(launch)), exit_fd_(static_cast<int>(::syscall(__NR_pidfd_open, pid_, 0))) {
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
