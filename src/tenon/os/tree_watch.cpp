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

bool TreeWatch::Cursor::start() {
  if (std::exchange(was_started_, true)) return false;
  const std::lock_guard instance(watch_.instance_mutex_);
  const std::lock_guard lock(watch_.mutex_);
  if (!watch_.inotify_) {
    watch_.mounts_ = Fd(::open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC));
    if (watch_.mounts_) watch_.inotify_ = Fd(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
    if (!watch_.inotify_) return false;
  }
  watch_.update();  // A folder that has moved must not be found under its old path.
  watch_.cursors_.push_back(this);
  changes_.emplace();
  is_active_ = true;
  return true;
}

void TreeWatch::Cursor::stop() {
  was_started_ = true;
  if (!is_active_) return;
  const std::lock_guard instance(watch_.instance_mutex_);
  const std::lock_guard lock(watch_.mutex_);
  is_active_ = false;
  std::erase(watch_.cursors_, this);
  descriptors_.clear();
  if (watch_.cursors_.empty()) {
    watch_.inotify_ = Fd();
    return watch_.forget_folders();
  }
  watch_.remove_watches([&](int descriptor, const InsidePath&) {
    return std::ranges::none_of(watch_.cursors_, [&](const Cursor* other) {
      return other->descriptors_.contains(descriptor);
    });
  });
}

void TreeWatch::Cursor::add(const InsidePath& path, const Fd& folder) {
  if (!is_active_) return;
  std::shared_lock instance(watch_.instance_mutex_);
  if (const std::optional<Ticket> ticket = watch_.add_watch(path, folder)) {
    const std::lock_guard lock(watch_.mutex_);
    descriptors_.insert(ticket->descriptor);
    return;
  }
  instance.unlock();
  stop();
}

std::optional<TreeWatch::Ticket> TreeWatch::Cursor::prepare(const InsidePath& path,
                                                            const Fd& folder) const {
  const std::shared_lock instance(watch_.instance_mutex_);
  return is_active_ ? watch_.add_watch(path, folder) : std::nullopt;
}

bool TreeWatch::Cursor::add_if_unchanged(const Ticket& ticket) {
  const std::lock_guard lock(watch_.mutex_);
  if (!is_active_ || !watch_.is_valid(ticket)) return false;
  descriptors_.insert(ticket.descriptor);
  return true;
}

std::optional<TreeWatch::Changes> TreeWatch::Cursor::take() {
  if (!is_active_) return std::nullopt;
  const std::lock_guard instance(watch_.instance_mutex_);
  const std::lock_guard lock(watch_.mutex_);
  watch_.update();
  if (!changes_) descriptors_.clear();
  new_files_.clear();
  return std::exchange(changes_, Changes());
}

void TreeWatch::Cursor::record(const std::string& path, std::uint32_t mask) {
  constexpr std::size_t kMaxChanges = 20'000;  // Limits the memory of a cursor that is not read.
  if (!changes_) return;
  const bool is_folder = (mask & IN_ISDIR) != 0;
  (*changes_)[path] |= is_folder;
  if (!is_folder && (mask & (IN_CREATE | IN_MOVED_TO)) != 0) new_files_.insert(path);
  // A file that was created and deleted may have been a hard link to any other file.
  const bool was_temporary = (mask & IN_DELETE) != 0 && new_files_.contains(path);
  if (was_temporary || changes_->size() > kMaxChanges) changes_.reset();
}

std::optional<TreeWatch::Ticket> TreeWatch::add_watch(const InsidePath& path, const Fd& folder) {
  constexpr std::uint32_t kEvents =
      IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_EXCL_UNLINK;
  if (!is_on_local_disk(folder)) return std::nullopt;
  const int descriptor = ::inotify_add_watch(inotify_.get(), proc_path(folder).c_str(), kEvents);
  if (descriptor < 0) return std::nullopt;
  const std::lock_guard lock(mutex_);
  const WatchedFolder& watched =
      folders_.try_emplace(descriptor, WatchedFolder{path, ++last_serial_}).first->second;
  // A folder that is mounted at two paths would be reported at only one.
  if (watched.path.text != path.text) return std::nullopt;
  return Ticket{descriptor, watched.serial};
}

void TreeWatch::keep_listing(const InsidePath& path, Listing listing) {
  const std::lock_guard lock(mutex_);
  listings_.insert_or_assign(path.text, std::move(listing));
}

std::optional<TreeWatch::Listing> TreeWatch::find_listing(const InsidePath& path) {
  const std::lock_guard lock(mutex_);
  const auto found = listings_.find(path.text);
  if (found == listings_.end() || !is_valid(found->second.ticket)) return std::nullopt;
  return found->second;
}

bool TreeWatch::is_valid(const Ticket& ticket) const {
  const auto folder = folders_.find(ticket.descriptor);
  return folder != folders_.end() && folder->second.serial == ticket.serial;
}

void TreeWatch::forget_folders() {
  folders_.clear();
  listings_.clear();
}

void TreeWatch::update() {
  if (read_events()) return;
  forget_folders();  // A folder may have moved, so the stored paths can't be trusted.
  for (Cursor* cursor : cursors_) cursor->changes_.reset();
}

/// Delivers all queued events. Returns false if any path may have changed without an event.
bool TreeWatch::read_events() {
  int queued = 0;
  if (::ioctl(inotify_.get(), FIONREAD, &queued) != 0) return false;
  std::string events(static_cast<std::size_t>(queued), '\0');
  bool is_complete = queued == 0 || ::read(inotify_.get(), events.data(), events.size()) == queued;
  pollfd mounts_changed{mounts_.get(), POLLPRI, 0};
  is_complete = ::poll(&mounts_changed, 1, 0) == 0 && is_complete;
  for (std::size_t at = 0; is_complete && at < events.size();) {
    inotify_event event{};
    std::memcpy(&event, &events[at], sizeof event);
    at += sizeof event;
    is_complete = deliver(event, event.len == 0 ? "" : &events[at]);
    at += event.len;
  }
  return is_complete;
}

/// Returns false if the event means that any path may have changed.
bool TreeWatch::deliver(const inotify_event& event, std::string_view name) {
  if ((event.mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0) return false;
  if ((event.mask & IN_IGNORED) != 0) {
    for (Cursor* cursor : cursors_) cursor->descriptors_.erase(event.wd);
  }
  const auto folder = folders_.find(event.wd);
  if (folder == folders_.end()) return true;
  folder->second.serial = ++last_serial_;
  if (name.empty()) {  // The folder itself changed. Its parent reports that too, if it has one.
    const bool is_root = folder->second.path.text == ".";
    if ((event.mask & IN_IGNORED) != 0) folders_.erase(folder);
    return !is_root;
  }
  const InsidePath path = folder->second.path / name;
  // A folder that was replaced gets no event of its own while a program has it open.
  listings_.erase(path.text);
  for (Cursor* cursor : cursors_) {
    if (cursor->descriptors_.contains(event.wd)) cursor->record(path.text, event.mask);
  }
  if ((event.mask & IN_ISDIR) != 0 && (event.mask & IN_MOVED_FROM) != 0) {
    remove_watches([&](int, const InsidePath& watched) { return watched.is_within(path); });
  }
  return true;
}

void TreeWatch::remove_watches(const std::function<bool(int, const InsidePath&)>& matches) {
  std::erase_if(folders_, [&](const auto& watched) {
    if (!matches(watched.first, watched.second.path)) return false;
    listings_.erase(watched.second.path.text);
    ::inotify_rm_watch(inotify_.get(), watched.first);
    return true;
  });
}

}  // namespace tenon
