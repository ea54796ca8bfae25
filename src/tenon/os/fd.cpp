#include "tenon/os/fd.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <system_error>
#include <vector>

#include "tenon/core/error.hpp"

namespace tenon {

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
}

void throw_errno(std::string_view what) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), std::string(what));
}

Fd checked_fd(long result, std::string_view what) {
  if (result < 0) throw_errno(what);
  return Fd(static_cast<int>(result));
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("Cannot make a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

SocketPair make_socket_pair(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("Cannot make a socket pair");
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

struct stat status_of(int fd) {
  struct stat status {};
  if (::fstat(fd, &status) != 0) throw_errno("Cannot read a file's status");
  return status;
}

std::size_t read_some(int fd, std::span<char> buffer, std::string_view what) {
  const ssize_t size = TEMP_FAILURE_RETRY(::read(fd, buffer.data(), buffer.size()));
  if (size < 0) throw_errno(what);
  return static_cast<std::size_t>(size);
}

std::string read_up_to(int fd, std::size_t max_bytes, std::string_view what) {
  std::string bytes;
  std::array<char, 65536> buffer;
  while (bytes.size() < max_bytes) {
    if (bytes.size() == buffer.size()) {  // A large file would be copied each time that it doubled.
      bytes.reserve(std::min(static_cast<std::size_t>(status_of(fd).st_size), max_bytes));
    }
    const std::size_t wanted = std::min(buffer.size(), max_bytes - bytes.size());
    const std::size_t size = read_some(fd, std::span(buffer).first(wanted), what);
    if (size == 0) break;
    bytes.append(buffer.data(), size);
  }
  return bytes;
}

std::string read_from_start(int fd, std::size_t max_bytes) {
  ::lseek(fd, 0, SEEK_SET);
  return read_up_to(fd, max_bytes, "Cannot read a file");
}

Fd memory_file() { return checked_fd(::memfd_create("tenon", MFD_CLOEXEC), "Cannot make a file"); }

void write_all(int fd, std::string_view bytes, std::string_view what) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
    if (size < 0) throw_errno(what);
    bytes.remove_prefix(static_cast<std::size_t>(size));
  }
}

void for_each_entry(int folder, const std::function<void(std::string_view, unsigned char)>& visit) {
  constexpr std::string_view kWhat = "Cannot list a folder";
  const int own = ::openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (own < 0) throw_errno(kWhat);
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::fdopendir(own), ::closedir);
  if (!stream) throw std::bad_alloc();
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(stream.get());
    if (entry == nullptr && errno != 0) throw_errno(kWhat);
    if (entry == nullptr) return;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    struct stat status {};
    const bool looked_up = entry->d_type == DT_UNKNOWN &&
                           ::fstatat(own, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    visit(name, looked_up ? static_cast<unsigned char>(IFTODT(status.st_mode)) : entry->d_type);
  }
}

std::optional<std::size_t> wait_readable(std::initializer_list<int> fds, Deadline deadline,
                                         const std::stop_token& stop) {
  const Fd wake = checked_fd(::eventfd(0, EFD_CLOEXEC), "Cannot wait");
  const std::stop_callback on_stop(stop, [&] { ::eventfd_write(wake.get(), 1); });
  std::vector<pollfd> polled;
  for (const int fd : fds) polled.push_back({fd, POLLIN, 0});
  polled.push_back({wake.get(), POLLIN, 0});

  while (true) {
    throw_if_stopped(stop);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return std::nullopt;
    const int timeout = static_cast<int>(std::min<std::int64_t>(left.count(), 60'000));
    if (::poll(polled.data(), polled.size(), timeout) < 0 && errno != EINTR) {
      throw_errno("Cannot wait");
    }
    for (std::size_t i = 0; i < fds.size(); ++i) {
      if (polled[i].revents != 0) return i;
    }
  }
}

void sleep_for(Clock::duration time, const std::stop_token& stop) {
  wait_readable({}, Clock::now() + time, stop);
}

}  // namespace tenon
