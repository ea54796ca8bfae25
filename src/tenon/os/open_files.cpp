#include "tenon/os/open_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cinttypes>
#include <csignal>

#include "tenon/core/text.hpp"

namespace tenon {

OpenFiles::OpenFiles() {
  std::error_code gone;
  for (fs::directory_iterator process("/proc", gone), end; process != end;
       process.increment(gone)) {
    for (fs::directory_iterator fd(process->path() / "fd", gone); fd != end; fd.increment(gone)) {
      struct stat status {};  // The link's own mode shows how the file was opened.
      if (::lstat(fd->path().c_str(), &status) == 0 && (status.st_mode & S_IWUSR) != 0 &&
          ::stat(fd->path().c_str(), &status) == 0 && S_ISREG(status.st_mode))
        files_.emplace(status.st_dev, status.st_ino);
    }
  }
  const std::string locks = read_or_empty("/proc/locks");
  for (const std::string_view word : split(locks, ' ')) {
    unsigned major = 0;
    unsigned minor = 0;
    std::uint64_t inode = 0;
    if (std::sscanf(std::string(word).c_str(), "%x:%x:%" SCNu64, &major, &minor, &inode) == 3)
      files_.emplace(makedev(major, minor), inode);
  }
}

bool OpenFiles::has(const fs::path& path) const {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         files_.contains({status.st_dev, status.st_ino});
}

bool has_writer(const Fd& opened_for_reading) {
  // The kernel grants a read lease only if there is no writer. One that arrives meanwhile would
  // raise SIGIO, so choose a signal that is ignored by default.
  const int fd = opened_for_reading.get();
  ::fcntl(fd, F_SETSIG, SIGURG);
  if (::fcntl(fd, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
  ::fcntl(fd, F_SETLEASE, F_UNLCK);
  return false;
}

}  // namespace tenon
