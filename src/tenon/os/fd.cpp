#include "tenon/os/fd.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <system_error>
#include <vector>

#include "tenon/core/error.hpp"

namespace tenon {
namespace {

constexpr std::string_view kCannotList = "Cannot list a folder";

FileKind kind_from_mode(mode_t mode) {
  if (S_ISDIR(mode)) return FileKind::folder;
  if (S_ISLNK(mode)) return FileKind::link;
  if (S_ISFIFO(mode)) return FileKind::fifo;
  if (S_ISSOCK(mode)) return FileKind::socket;
  return S_ISCHR(mode) || S_ISBLK(mode) ? FileKind::device : FileKind::file;
}

FileStatus from_stat(const struct stat& raw) {
  return {kind_from_mode(raw.st_mode),
          raw.st_mode & ALLPERMS,
          static_cast<std::size_t>(raw.st_size),
          raw.st_ino,
          raw.st_nlink,
          raw.st_uid,
          raw.st_gid,
          raw.st_mtim,
          raw.st_ctim};
}

}  // namespace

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

std::int64_t nanoseconds(const std::timespec& time) {
  // A file's time can be set to any year, so this may overflow and wrap around.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U +
                                   static_cast<std::uint64_t>(time.tv_nsec));
}

FileStatus status_of(int fd) {
  struct stat raw {};
  if (::fstat(fd, &raw) != 0) throw_errno("Cannot read a file's status");
  return from_stat(raw);
}

std::optional<FileStatus> status_at(int folder, const std::string& path) {
  struct stat raw {};
  if (::fstatat(folder, path.c_str(), &raw, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  return from_stat(raw);
}

std::string proc_path(const Fd& fd) { return "/proc/self/fd/" + std::to_string(fd.get()); }

void change_mode(const Fd& fd, unsigned mode, std::string_view what) {
  if (::chmod(proc_path(fd).c_str(), mode) != 0) throw_errno(what);  // fchmod rejects O_PATH.
}

std::int64_t system_time_now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void set_time_to_now(int fd) { ::futimens(fd, nullptr); }

void set_modified_time(int fd, std::time_t seconds) {
  const std::array<std::timespec, 2> times = {{{0, UTIME_OMIT}, {seconds, 0}}};
  ::futimens(fd, times.data());
}

void truncate_file(int fd, std::string_view what) {
  if (::ftruncate(fd, 0) != 0) throw_errno(what);
}

void seek_to(int fd, std::size_t offset) { ::lseek(fd, static_cast<off_t>(offset), SEEK_SET); }

void sync_file(int fd, std::string_view what) {
  if (::fdatasync(fd) != 0) throw_errno(what);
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
    if (bytes.size() == buffer.size()) {  // Avoids copying a large file as the string grows.
      bytes.reserve(std::min(status_of(fd).size, max_bytes));
    }
    const std::size_t wanted = std::min(buffer.size(), max_bytes - bytes.size());
    const std::size_t size = read_some(fd, std::span(buffer).first(wanted), what);
    if (size == 0) break;
    bytes.append(buffer.data(), size);
  }
  return bytes;
}

std::string read_from_start(int fd, std::size_t max_bytes) {
  seek_to(fd, 0);
  return read_up_to(fd, max_bytes, "Cannot read a file");
}

std::size_t read_at(int fd, std::size_t offset, std::span<char> buffer, std::string_view what) {
  const ssize_t size = ::pread(fd, buffer.data(), buffer.size(), static_cast<off_t>(offset));
  if (size < 0) throw_errno(what);
  return static_cast<std::size_t>(size);
}

Fd memory_file(std::string_view content) {
  Fd file = checked_fd(::memfd_create("tenon", MFD_CLOEXEC), "Cannot make a file");
  write_all(file.get(), content, "Cannot write a file in memory");
  seek_to(file.get(), 0);
  return file;
}

std::size_t write_some(int fd, std::string_view bytes, std::string_view what) {
  const ssize_t size = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
  if (size < 0) throw_errno(what);
  return static_cast<std::size_t>(size);
}

void write_all(int fd, std::string_view bytes, std::string_view what) {
  while (!bytes.empty()) bytes.remove_prefix(write_some(fd, bytes, what));
}

void list_folder(int folder, const EntryVisitor& visit) {
  const int readable = ::openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  read_folder(checked_fd(readable, kCannotList), visit);
}

// readdir(3) would add three system calls to each folder, and would own the descriptor.
void read_folder(const Fd& folder, const EntryVisitor& visit) {
  constexpr std::size_t kBufferBytes = 32768;
  const auto buffer = std::make_unique_for_overwrite<std::array<char, kBufferBytes>>();
  while (const long size = ::syscall(SYS_getdents64, folder.get(), buffer->data(), kBufferBytes)) {
    if (size < 0 && errno == ENOENT) return;  // The folder was deleted.
    if (size < 0) throw_errno(kCannotList);
    for (const char* record = buffer->data(); record < buffer->data() + size;) {
      dirent64 entry;
      std::memcpy(&entry, record, offsetof(dirent64, d_name));
      const std::string_view name = record + offsetof(dirent64, d_name);
      record += entry.d_reclen;
      if (name == "." || name == "..") continue;
      const auto status =
          entry.d_type == DT_UNKNOWN ? status_at(folder.get(), std::string(name)) : std::nullopt;
      visit(name, status ? status->kind : kind_from_mode(DTTOIF(mode_t{entry.d_type})));
    }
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

bool is_readable_now(int fd) {
  pollfd polled{fd, POLLIN, 0};
  return ::poll(&polled, 1, 0) == 1;
}

void sleep_for(Clock::duration time, const std::stop_token& stop) {
  wait_readable({}, Clock::now() + time, stop);
}

}  // namespace tenon
