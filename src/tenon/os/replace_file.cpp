#include "tenon/os/replace_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "tenon/os/files.hpp"

namespace tenon {

void replace_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes) {
  const std::string what = "Cannot write " + path.text;
  std::optional<struct stat> old;
  if (workspace.status(path)) old = status_of(workspace.open_file(path, O_WRONLY).get());
  const Fd folder = workspace.make_folders(path.parent());
  const std::string draft = ".tenon-" + random_hex(12);
  const Fd file = checked_fd(
      ::openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), what);
  try {
    if (old && (::fchown(file.get(), old->st_uid, old->st_gid) != 0 ||
                ::fchmod(file.get(), old->st_mode & ALLPERMS) != 0)) {
      throw_errno(what);
    }
    write_all(file.get(), bytes, what);
    if (::fsync(file.get()) != 0 ||
        ::renameat(folder.get(), draft.c_str(), folder.get(), path.name().c_str()) != 0) {
      throw_errno(what);
    }
  } catch (...) {
    ::unlinkat(folder.get(), draft.c_str(), 0);
    throw;
  }
}

}  // namespace tenon
