// File descriptors. Failures throw std::system_error, whose message starts with `what`.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace tenon {

/// Owns a descriptor, or none.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

[[noreturn]] void throw_errno(std::string_view what);

/// Takes over what a system call returned, or throws its error.
Fd checked_fd(long result, std::string_view what);

struct Pipe {
  Fd read;
  Fd write;
};
Pipe make_pipe();

struct SocketPair {
  Fd ours;
  Fd theirs;
};
SocketPair make_socket_pair(int type);

struct stat status_of(int fd);

/// 0 at the end.
std::size_t read_some(int fd, std::span<char> buffer, std::string_view what);

/// Up to `max_bytes`, from the current offset.
std::string read_up_to(int fd, std::size_t max_bytes, std::string_view what);

/// Up to `max_bytes`, from the start.
std::string read_from_start(int fd, std::size_t max_bytes);

/// A file that has no name and lives in memory.
Fd memory_file();

void write_all(int fd, std::string_view bytes, std::string_view what);

/// Visits a folder's entries but `.` and `..`, in no order, each with its DT_ type.
void for_each_entry(int folder, const std::function<void(std::string_view, unsigned char)>& visit);

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
inline constexpr Deadline kNever = Deadline::max();

/// Waits until one of `fds` can be read or is closed, and returns the first such one's index, or
/// nothing at the deadline. Negative descriptors are passed over. Throws Interrupted.
std::optional<std::size_t> wait_readable(std::initializer_list<int> fds, Deadline deadline,
                                         const std::stop_token& stop);

/// Throws Interrupted.
void sleep_for(Clock::duration time, const std::stop_token& stop);

}  // namespace tenon
