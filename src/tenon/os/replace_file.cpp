#include "tenon/os/replace_file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"

namespace tenon {
namespace {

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

  bool publish(const std::string& name) {
    const std::string unnamed = proc_path(fd_);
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
  std::string name_ = ".tenon-" + random_hex(12);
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

/// Returns false if a new file can't keep all the properties of the old one.
bool replace_by_rename(const Fd& old, const Fd& folder, const InsidePath& path,
                       std::string_view bytes) {
  const FileStatus status = status_of(old.get());
  if (status.links > 1) return false;
  TemporaryFile temporary(folder, 0600);
  const int fd = temporary.fd().get();
  if (fd < 0) return false;
  temporary.fill(bytes, "Cannot write " + path.text);
  return ::fchown(fd, status.owner, status.group) == 0 && copy_extended_attributes(old.get(), fd) &&
         ::fchmod(fd, status.mode) == 0 && temporary.publish(path.name());
}

}  // namespace

void replace_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
                  const RewriteLog& log) {
  const std::string what = "Cannot write " + path.text;
  const Fd folder = workspace.make_folders(path.parent());
  if (workspace.status(path)) {
    const Fd old = workspace.open_file(path, O_RDWR);
    if (!replace_by_rename(old, folder, path, bytes)) {
      log.rewrite(old, workspace.root() / path.text, bytes);
    }
    return;
  }
  TemporaryFile temporary(folder, 0666);
  if (!temporary.fd()) throw_errno(what);
  temporary.fill(bytes, what);
  if (!temporary.publish(path.name())) throw_errno(what);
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
