#include "tenon/os/file_identity.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "tenon/os/tree_watch.hpp"

namespace tenon {

std::string file_identity(const fs::path& folder) {
  const Fd opened(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  const std::int64_t birth = opened && is_on_local_disk(opened) ? birth_time(folder) : 0;
  return birth == 0 ? "" : fmt::format("{}-{}", status_of(opened.get()).inode, birth);
}

std::string settled_identity(const fs::path& folder) {
  struct statfs system {};
  struct stat status {};
  if (::statfs(folder.c_str(), &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC &&
      ::stat(folder.c_str(), &status) == 0)
    ::chmod(folder.c_str(), status.st_mode);
  return file_identity(folder);
}

fs::path mount_point_of(const fs::path& path) {
  struct stat own {};
  if (::stat(path.c_str(), &own) != 0) return {};
  fs::path top = path;
  for (struct stat above{}; top.has_relative_path() &&
                            ::stat(top.parent_path().c_str(), &above) == 0 &&
                            above.st_dev == own.st_dev;)
    top = top.parent_path();
  return top;
}

}  // namespace tenon
