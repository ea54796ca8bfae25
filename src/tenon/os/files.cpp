#include "tenon/os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>
#include <linux/openat2.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::size_t kTemporaryDigits = 8;

Fd open_or_throw(const fs::path& path, int flags, unsigned mode = 0600) {
  return checked_fd(::open(path.c_str(), flags | O_CLOEXEC, mode), path.native());
}

Fd open_real_folder(const fs::path& path) {
  return Fd(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace

std::optional<std::string> read_small_file(const fs::path& path, std::size_t max_bytes) {
  const std::string what = "Cannot read " + path.string();
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file) throw_errno(what);
  if (!status_of(file.get()).is_file()) return std::nullopt;
  std::string bytes = read_up_to(file.get(), max_bytes + 1, what);
  if (bytes.size() > max_bytes) {
    throw std::system_error(EFBIG, std::generic_category(),
                            fmt::format("{} (the limit is {})", what, human_size(max_bytes)));
  }
  return bytes;
}

bool is_beneath(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string read_or_empty(const fs::path& path) {
  try {
    return read_small_file(path).value_or("");
  } catch (const std::system_error&) {
    return "";
  }
}

Fd open_for_reading(const fs::path& path) { return open_or_throw(path, O_RDONLY); }

Fd open_folder(const fs::path& path) { return open_or_throw(path, O_PATH | O_DIRECTORY); }

Fd open_for_appending(const fs::path& path) {
  return open_or_throw(path, O_RDWR | O_APPEND | O_CREAT);
}

Fd create_file(const fs::path& path, unsigned mode) {
  return open_or_throw(path, O_WRONLY | O_CREAT | O_EXCL, mode);
}

Fd create_unnamed_file(const fs::path& folder) {
  return open_or_throw(folder, O_TMPFILE | O_RDWR | O_APPEND);
}

void ensure_private_file(const fs::path& path) { ::mknod(path.c_str(), S_IFREG | 0600, 0); }

bool is_readable(const fs::path& path) { return ::access(path.c_str(), R_OK) == 0; }

bool path_exists(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

fs::path real_path(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing);
}

void try_remove(const fs::path& path) { std::remove(path.c_str()); }

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  for (fs::recursive_directory_iterator entry(path, error), end; entry != end;
       entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) ::chmod(entry->path().c_str(), 0700);
  }
  fs::remove_all(path, error);
}

std::int64_t birth_time(const fs::path& path) {
  struct statx status {};
  if (::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) != 0 ||
      (status.stx_mask & STATX_BTIME) == 0)
    return 0;
  return nanoseconds({status.stx_btime.tv_sec, status.stx_btime.tv_nsec});
}

bool matches_glob(const std::string& pattern, const std::string& text) {
  return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

void make_private_folders(const fs::path& path, std::error_code& error) {
  fs::path made;
  for (const fs::path& part : path) {
    made /= part;
    if (::mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) {
      return error.assign(errno, std::generic_category());
    }
  }
}

void make_private_folders(const fs::path& path) {
  std::error_code error;
  make_private_folders(path, error);
  if (error) throw std::system_error(error, "Cannot make the folder " + path.string());
}

Fd write_private_file(const fs::path& path, std::string_view bytes) {
  make_private_folders(path.parent_path());
  const std::string what = "Cannot write " + path.string();
  const std::string temporary = path.string() + "." + random_hex(8);
  Fd file =
      checked_fd(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), what);
  try {
    write_all(file.get(), bytes, what);
    ::flock(file.get(), LOCK_EX);
    if (::fsync(file.get()) != 0 || ::rename(temporary.c_str(), path.c_str()) != 0)
      throw_errno(what);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
  sync_folder(path.parent_path());
  return file;
}

bool try_lock(const Fd& file, LockType type) {
  const int operation = type == LockType::shared ? LOCK_SH : LOCK_EX;
  return ::flock(file.get(), operation | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

std::optional<Fd> try_lock(const fs::path& path) {
  make_private_folders(path.parent_path());
  const std::string what = "Cannot lock " + path.string();
  Fd file = checked_fd(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), what);
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) throw_errno(what);
  return std::nullopt;
}

Fd wait_for_lock(const fs::path& path) {
  for (const Deadline deadline = Clock::now() + std::chrono::minutes(1); Clock::now() < deadline;) {
    if (std::optional<Fd> lock = try_lock(path)) return std::move(*lock);
    sleep_for(std::chrono::milliseconds(5), {});
  }
  throw std::system_error(EBUSY, std::generic_category(), "Cannot lock " + path.string());
}

void sync_folder(const fs::path& folder) { ::fsync(open_real_folder(folder).get()); }

std::vector<fs::path> newest_first(const fs::path& folder) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_time;
  for (const auto& entry : fs::directory_iterator(folder, ignored))
    by_time.emplace(entry.last_write_time(ignored), entry.path());
  std::vector<fs::path> paths;
  for (auto& [time, path] : by_time) paths.push_back(std::move(path));
  return paths;
}

Fd open_without_links(const fs::path& path) {
  const open_how how{O_PATH | O_CLOEXEC, 0, RESOLVE_NO_SYMLINKS};
  return Fd(static_cast<int>(::syscall(__NR_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
}

bool is_free_of_links(const fs::path& path) { return open_without_links(path) || errno == ENOENT; }

std::string random_hex(std::size_t digits) {
  std::vector<unsigned char> bytes((digits + 1) / 2);
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("Cannot get random bytes");
  return fmt::format("{:02x}", fmt::join(bytes, "")).substr(0, digits);
}

TemporaryFolder::TemporaryFolder(const fs::path& prefix) {
  // A sweep may remove the folder before it is locked.
  while (!lock_ || status_of(lock_.get()).links == 0) {
    path_ = prefix.string() + random_hex(kTemporaryDigits);
    if (::mkdir(path_.c_str(), 0700) != 0) throw_errno("Cannot make the folder " + path_.string());
    lock_ = open_real_folder(path_);
    if (!lock_ && errno != ENOENT) throw_errno("Cannot open " + path_.string());
    ::flock(lock_.get(), LOCK_EX);
  }
}

void TemporaryFolder::remove_abandoned(const fs::path& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    const auto is_ours = [&](std::string_view prefix) {
      return name.starts_with(prefix) && name.size() == prefix.size() + kTemporaryDigits &&
             name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos;
    };
    if (std::ranges::none_of(
            std::array{"tenon-tmp-", "tenon-tools-", "tenon-calls-", "tenon-demo-", "tenon-state-"},
            is_ours))
      continue;
    const Fd folder = open_real_folder(entry->path());
    if (folder && status_of(folder.get()).owner == ::geteuid() &&
        ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      remove_tree(entry->path());
  }
}

TemporaryFolder::~TemporaryFolder() { remove_tree(path_); }

}  // namespace tenon
