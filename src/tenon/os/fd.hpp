// File descriptors. Failures throw std::system_error, whose message starts with `what`.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <ctime>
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

/// Takes ownership of the descriptor that a system call returned, or throws its error.
Fd checked_fd(long result, std::string_view what);

struct Pipe {
  Fd read;
  Fd write;
};
Pipe make_pipe();

enum class FileKind { file, folder, link, fifo, socket, device };

struct FileStatus {
  FileKind kind;
  unsigned mode;  ///< Only the permission bits.
  std::size_t size;
  std::uint64_t inode;
  std::uint64_t links;
  unsigned owner;
  unsigned group;
  std::timespec modified;  ///< When the content last changed.
  std::timespec changed;   ///< When the content or the metadata last changed.

  bool is_file() const { return kind == FileKind::file; }
  bool is_folder() const { return kind == FileKind::folder; }
};

std::int64_t nanoseconds(const std::timespec& time);

/// In nanoseconds since 1970, like the times of files.
std::int64_t system_time_now();

FileStatus status_of(int fd);

/// Does not follow a final link. `folder` is ignored for an absolute path. Returns nothing on any
/// error.
std::optional<FileStatus> status_at(int folder, const std::string& path);

/// Returns a path through /proc that refers to the open file.
std::string proc_path(const Fd& fd);

void change_mode(const Fd& fd, unsigned mode, std::string_view what);
void set_time_to_now(int fd);
void set_modified_time(int fd, std::time_t seconds);
void truncate_file(int fd, std::string_view what);
void seek_to(int fd, std::size_t offset);

/// Waits until the file's content is on disk.
void sync_file(int fd, std::string_view what);

/// Returns 0 at the end of the file.
std::size_t read_some(int fd, std::span<char> buffer, std::string_view what);

/// Reads up to `max_bytes` from the current offset.
std::string read_up_to(int fd, std::size_t max_bytes, std::string_view what);

/// Reads up to `max_bytes` from the start of the file.
std::string read_from_start(int fd, std::size_t max_bytes);

/// Like `read_some`, but at `offset`. The file's own offset does not change.
std::size_t read_at(int fd, std::size_t offset, std::span<char> buffer, std::string_view what);

/// Creates an unnamed file in memory, with its offset at 0.
Fd memory_file(std::string_view content = "");

std::size_t write_some(int fd, std::string_view bytes, std::string_view what);
void write_all(int fd, std::string_view bytes, std::string_view what);

/// Visits a folder's entries, except `.` and `..`, in no particular order.
using EntryVisitor = std::function<void(std::string_view name, FileKind kind)>;
void list_folder(int folder, const EntryVisitor& visit);

/// The same, for a folder that has just been opened for reading.
void read_folder(const Fd& folder, const EntryVisitor& visit);

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
inline constexpr Deadline kNever = Deadline::max();

/// Waits until one of `fds` is readable or closed, and returns the index of the first. Returns
/// nothing at the deadline. Ignores negative descriptors. Throws Interrupted.
std::optional<std::size_t> wait_readable(std::initializer_list<int> fds, Deadline deadline,
                                         const std::stop_token& stop);

/// Returns true if `wait_readable` would not have to wait.
bool is_readable_now(int fd);

/// Throws Interrupted.
void sleep_for(Clock::duration time, const std::stop_token& stop);

}  // namespace tenon
