#include "tenon/os/tree_watch.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace tenon {
namespace {

/// On NFS, FUSE or a Windows drive under WSL, inotify misses what the other side changes.
bool is_on_local_disk(const Fd& folder) {
  constexpr std::uint32_t kZfs = 0x2FC12FC1;
  constexpr std::uint32_t kBcachefs = 0xCA451A4E;
  constexpr std::array<std::uint32_t, 8> kLocal = {EXT4_SUPER_MAGIC,
                                                   XFS_SUPER_MAGIC,
                                                   BTRFS_SUPER_MAGIC,
                                                   F2FS_SUPER_MAGIC,
                                                   TMPFS_MAGIC,
                                                   OVERLAYFS_SUPER_MAGIC,
                                                   kZfs,
                                                   kBcachefs};
  struct statfs system {};
  return ::fstatfs(folder.get(), &system) == 0 &&
         std::ranges::count(kLocal, static_cast<std::uint32_t>(system.f_type)) > 0;
}

}  // namespace

bool TreeWatch::start() {
  if (std::exchange(was_started_, true)) return false;
  mounts_ = Fd(::open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC));
  if (mounts_) inotify_ = Fd(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  return is_on();
}

void TreeWatch::give_up() {
  was_started_ = true;
  inotify_ = Fd();
  folders_.clear();
}

void TreeWatch::add(const InsidePath& path, const Fd& folder) {
  constexpr std::uint32_t kEvents =
      IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_EXCL_UNLINK;
  if (!is_on()) return;
  const std::string opened = "/proc/self/fd/" + std::to_string(folder.get());
  const int watch = ::inotify_add_watch(inotify_.get(), opened.c_str(), kEvents);
  if (watch < 0 || !is_on_local_disk(folder)) return give_up();
  // A folder that is mounted at two paths would be reported at only one.
  if (folders_.try_emplace(watch, path).first->second.text != path.text) give_up();
}

std::optional<TreeWatch::Changes> TreeWatch::take() {
  int queued = 0;
  if (!is_on() || ::ioctl(inotify_.get(), FIONREAD, &queued) != 0) return std::nullopt;
  std::string events(static_cast<std::size_t>(queued), '\0');
  bool is_whole = queued == 0 || ::read(inotify_.get(), events.data(), events.size()) == queued;
  is_whole = !have_mounts_changed() && is_whole;
  Batch batch;
  for (std::size_t at = 0; is_whole && at < events.size();) {
    inotify_event event{};
    std::memcpy(&event, &events[at], sizeof event);
    at += sizeof event;
    is_whole = note(event, event.len == 0 ? "" : &events[at], batch);
    at += event.len;
  }
  if (is_whole) return std::move(batch.changes);
  folders_.clear();
  return std::nullopt;
}

bool TreeWatch::have_mounts_changed() const {
  pollfd changed{mounts_.get(), POLLPRI, 0};
  return ::poll(&changed, 1, 0) != 0;
}

/// False if the event means that anything may have changed.
bool TreeWatch::note(const inotify_event& event, std::string_view name, Batch& batch) {
  if ((event.mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0) return false;
  const auto folder = folders_.find(event.wd);
  if (folder == folders_.end()) return true;
  if (name.empty()) {  // About the folder itself, which its parent reports too, if it has one.
    const bool is_root = folder->second.text == ".";
    if ((event.mask & IN_IGNORED) != 0) folders_.erase(folder);
    return !is_root;
  }
  const InsidePath path = folder->second / name;
  const bool is_folder = (event.mask & IN_ISDIR) != 0;
  batch.changes[path.text] |= is_folder;
  if (is_folder && (event.mask & IN_MOVED_FROM) != 0) forget(path);
  if (!is_folder && (event.mask & (IN_CREATE | IN_MOVED_TO)) != 0)
    batch.new_files.insert(path.text);
  // A file that came and went may have been a hard link to any other.
  return (event.mask & IN_DELETE) == 0 || !batch.new_files.contains(path.text);
}

void TreeWatch::forget(const InsidePath& moved) {
  std::erase_if(folders_, [&](const auto& watched) {
    if (!watched.second.is_within(moved)) return false;
    ::inotify_rm_watch(inotify_.get(), watched.first);
    return true;
  });
}

}  // namespace tenon
