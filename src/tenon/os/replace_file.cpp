#include "tenon/os/replace_file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/open_files.hpp"

namespace tenon {
namespace {

constexpr std::string_view kTemporaryPrefix = ".tenon-";
constexpr std::size_t kRandomDigits = 12;

/// A new file that replaces another once it is complete. If the file system allows, it has no name
/// until then, so a killed process leaves nothing behind.
class TemporaryFile {
 public:
  TemporaryFile(const Fd& folder, mode_t mode)
      : folder_(folder), fd_(::openat(folder.get(), ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)) {
    if (fd_) return;
    fd_ = Fd(::openat(folder.get(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    named_ = static_cast<bool>(fd_);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    if (named_) ::unlinkat(folder_.get(), name_.c_str(), 0);
  }

  const Fd& fd() const { return fd_; }

  void fill(std::string_view bytes, const std::string& what) const {
    write_all(fd_.get(), bytes, what);
    if (::fsync(fd_.get()) != 0) throw_errno(what);
  }

  bool publish(const std::string& name, bool may_replace = true) {
    try_lock(fd_, LockType::exclusive);  // So that it is not taken for a leftover.
    const std::string unnamed = proc_path(fd_);
    if (!may_replace && status_at(folder_.get(), name)) {
      errno = EEXIST;
      return false;
    }
    named_ = named_ || ::linkat(AT_FDCWD, unnamed.c_str(), folder_.get(), name_.c_str(),
                                AT_SYMLINK_FOLLOW) == 0;
    if (!named_ || ::renameat(folder_.get(), name_.c_str(), folder_.get(), name.c_str()) != 0) {
      return false;
    }
    named_ = false;
    return true;
  }

 private:
  const Fd& folder_;
  Fd fd_;
  std::string name_ = std::string(kTemporaryPrefix) + random_hex(kRandomDigits);
  bool named_ = false;
};

/// These include access control lists and security labels.
bool copy_extended_attributes(int from, int to) {
  ::fremovexattr(to, "system.posix_acl_access");  // Inherited from the folder.
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t size = ::flistxattr(from, names.data(), names.size());
  if (size <= 0) return size == 0 || errno == ENOTSUP;
  names.resize(static_cast<std::size_t>(size) - 1);
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string_view name : split(names, '\0')) {  // Each is followed by its NUL.
    const ssize_t length = ::fgetxattr(from, name.data(), value.data(), value.size());
    if (length < 0 ||
        ::fsetxattr(to, name.data(), value.data(), static_cast<std::size_t>(length), 0) != 0) {
      return false;
    }
  }
  return true;
}

/// Returns what has been appended to the file since it was read. Throws FileChanged.
std::string appended_since(const Fd& file, const InsidePath& path,
                           const std::optional<Expected>& expected) {
  if (!expected) return "";
  const std::string now = read_from_start(file.get(), SIZE_MAX);
  const auto& before = expected->bytes;
  if (!before || !now.starts_with(*before) || (now.size() > before->size() && !expected->may_grow))
    throw FileChanged(path);
  return now.substr(before->size());
}

/// A program that opened the file just before the rename still appends to the old one.
void copy_late_appends(const Fd& old, const Workspace& workspace, const InsidePath& path) {
  const Deadline deadline = Clock::now() + std::chrono::milliseconds(500);
  while (has_writer(old) && Clock::now() < deadline) sleep_for(std::chrono::milliseconds(1), {});
  const std::string late = read_up_to(old.get(), SIZE_MAX, path.text);
  if (!late.empty())
    write_all(workspace.open_file(path, O_WRONLY | O_APPEND).get(), late, path.text);
}

/// A program that keeps the file open, such as a logger, would not follow a rename.
bool is_kept_open(const Fd& file) {
  for (int tries = 0; tries < 20; ++tries) {
    if (!has_writer(file)) return false;
    sleep_for(std::chrono::milliseconds(1), {});
  }
  return true;
}

/// Returns false if a new file can't keep all the properties of the old one.
bool replace_by_rename(const Workspace& workspace, const Fd& folder, const InsidePath& path,
                       std::string_view bytes, const std::optional<Expected>& expected) {
  const Fd old = workspace.open_file(path);
  const FileStatus status = status_of(old.get());
  if (status.links > 1 || is_kept_open(old)) return false;
  TemporaryFile temporary(folder, 0600);
  const int fd = temporary.fd().get();
  if (fd < 0) return false;
  const std::string what = "Cannot write " + path.text;
  temporary.fill(bytes, what);
  if (::fchown(fd, status.owner, status.group) != 0 || !copy_extended_attributes(old.get(), fd) ||
      ::fchmod(fd, status.mode) != 0)
    return false;
  write_all(fd, appended_since(old, path, expected), what);
  const auto named = workspace.status(path);
  if (expected && (!named || named->inode != status.inode)) throw FileChanged(path);
  if (!temporary.publish(path.name())) return false;
  if (expected && expected->may_grow) copy_late_appends(old, workspace, path);
  return true;
}

}  // namespace

void replace_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
                  const RewriteLog& log, const std::optional<Expected>& expected) {
  const std::string what = "Cannot write " + path.text;
  const Fd folder = workspace.make_folders(path.parent());
  if (workspace.status(path)) {
    if (::faccessat(folder.get(), path.name().c_str(), W_OK, AT_EACCESS) != 0 &&
        workspace.status(path)->is_file())
      throw_errno(path.text);
    if (replace_by_rename(workspace, folder, path, bytes, expected)) return;
    const Fd old = workspace.open_file(path, O_RDWR);
    return log.rewrite(old, workspace.root() / path.text, bytes,
                       [&] { return appended_since(old, path, expected); });
  }
  if (expected && expected->bytes) throw FileChanged(path);
  TemporaryFile temporary(folder, 0666);
  if (!temporary.fd()) throw_errno(what);
  temporary.fill(bytes, what);
  if (temporary.publish(path.name(), !expected)) return;
  if (errno == EEXIST) throw FileChanged(path);
  throw_errno(what);
}

void remove_leftovers(const Workspace& workspace, const InsidePath& folder, std::int64_t time) {
  try {
    const Fd parent = workspace.open_folder(folder);
    workspace.list(folder, [&](std::string_view name, FileKind kind) {
      if (kind != FileKind::file || !name.starts_with(kTemporaryPrefix) ||
          name.size() != kTemporaryPrefix.size() + kRandomDigits)
        return;
      const std::string text(name);
      const auto status = status_at(parent.get(), text);
      const Fd file(
          ::openat(parent.get(), text.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
      if (status && nanoseconds(status->changed) >= time && try_lock(file, LockType::exclusive))
        ::unlinkat(parent.get(), text.c_str(), 0);
    });
  } catch (const std::runtime_error&) {  // The folder is gone.
  }
}

void put_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
              const FileRights& rights) {
  const Fd folder = workspace.make_folders(path.parent());
  TemporaryFile temporary(folder, 0600);
  const int fd = temporary.fd().get();
  if (fd < 0) throw_errno(path.text);
  temporary.fill(bytes, path.text);
  if (workspace.status(path) && ::faccessat(folder.get(), path.name().c_str(), R_OK, 0) == 0) {
    copy_extended_attributes(workspace.open_file(path, O_RDONLY).get(), fd);
  }
  if (::fchown(fd, rights.owner, rights.group) != 0 && errno != EPERM && errno != EINVAL)
    throw_errno(path.text);
  if (::fchmod(fd, rights.mode) != 0 || !temporary.publish(path.name())) throw_errno(path.text);
}

}  // namespace tenon
