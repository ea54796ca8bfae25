// posix_spawn would do this, but it can change the folder and close descriptors only in newer
// versions of glibc than the portable program may need.
#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "tenon/os/process.hpp"

namespace tenon {
namespace {

constexpr int kSpawnFailed = 127;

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

/// Above all the child's descriptors, so that placing one can't overwrite the next.
Fd copy_above(int fd, int highest) {
  return checked_fd(::fcntl(fd, F_DUPFD_CLOEXEC, highest + 1), "dup");
}

/// Prepares everything beforehand. The child shares this process's memory until it runs the
/// program, so it may only make system calls.
class Spawner {
 public:
  explicit Spawner(const Launch& launch) : argv_(launch.argv), folder_(launch.folder) {
    for (const auto& [name, value] : launch.environment)
      variables_.emplace_back(name).append("=").append(value);
    const std::size_t count = std::max<std::size_t>(3, launch.fds.size());
    report_fd_ = static_cast<int>(count);
    const Fd null = checked_fd(::open("/dev/null", O_RDWR | O_CLOEXEC), "/dev/null");
    for (std::size_t target = 0; target < count; ++target) {
      const int given = target < launch.fds.size() ? launch.fds[target] : -1;
      sources_.push_back(copy_above(given < 0 ? null.get() : given, report_fd_));
    }
    report_.write = copy_above(report_.write.get(), report_fd_);
    arguments_ = c_strings(argv_);
    environment_ = c_strings(variables_);
  }

  pid_t run() {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);  // No handler may run in the child.
    const pid_t pid = start_child();
    int error = errno;
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    report_.write = Fd();
    if (pid > 0 && TEMP_FAILURE_RETRY(::read(report_.read.get(), &error, sizeof error)) <= 0)
      return pid;
    if (pid > 0) TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
    throw std::system_error(error, std::generic_category(), "Cannot run " + argv_.front());
  }

 private:
  [[gnu::noinline]] pid_t start_child() const {
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): fork is slow in a large process.
    const pid_t pid = ::vfork();
    if (pid == 0) become_program();  // NOLINT(clang-analyzer-unix.Vfork)
    return pid;
  }

  [[noreturn, gnu::noinline]] void become_program() const {
    const auto require = [this](int result) {
      if (result < 0) fail(report_.write.get());
    };
    require(::setsid());
    if (folder_ >= 0) require(::fchdir(folder_));
    int target = 0;
    for (const Fd& source : sources_) require(::dup2(source.get(), target++));
    require(::dup3(report_.write.get(), report_fd_, O_CLOEXEC));
    if (!close_descriptors_from(report_fd_ + 1)) fail(report_fd_);
    reset_signals();
    ::execve(arguments_.front(), arguments_.data(), environment_.data());
    fail(report_fd_);
  }

  static void reset_signals() {
    const struct sigaction by_default {};
    for (int number = 1; number < NSIG; ++number) ::sigaction(number, &by_default, nullptr);
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
  }

  [[noreturn]] static void fail(int report) {
    const int error = errno;
    [[maybe_unused]] const ssize_t written = ::write(report, &error, sizeof error);
    ::_exit(kSpawnFailed);
  }

  std::vector<std::string> argv_;
  std::vector<std::string> variables_;
  std::vector<char*> arguments_;
  std::vector<char*> environment_;
  int folder_;
  std::vector<Fd> sources_;
  Pipe report_ = make_pipe();  ///< Gets errno if the child fails, and closes if the program starts.
  int report_fd_ = -1;         ///< Its number in the child.
};

}  // namespace

bool close_descriptors_from(int first) {
  if (::syscall(__NR_close_range, first, ~0U, 0) == 0) return true;
  // That needs Linux 5.9. Closing a descriptor does not disturb this listing.
  const int folder = ::open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 2048> buffer{};
  long size = 0;
  while ((size = ::syscall(__NR_getdents64, folder, buffer.data(),
                           buffer.size() - sizeof(dirent64))) > 0) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(at);
      if (const int fd = std::atoi(entry->d_name); fd >= first && fd != folder) ::close(fd);
      at += entry->d_reclen;
    }
  }
  return size == 0 && ::close(folder) == 0;
}

pid_t spawn(const Launch& launch) { return Spawner(launch).run(); }

void replace_process(std::vector<std::string> argv) {
  ::execv(argv.front().c_str(), c_strings(argv).data());
  throw_errno("Cannot run " + argv.front());
}

}  // namespace tenon
