#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tenon/os/workspace.hpp"

struct inotify_event;

namespace tenon {

/// False on NFS, FUSE or a Windows drive under WSL, where inotify misses the other side's changes.
bool is_on_local_disk(const Fd& folder);

/// Reports which paths in a workspace change. All readers share one inotify instance and one watch
/// for each folder. Each reader has a Cursor, which receives the events of the folders that it has
/// added. When events may have been lost, the cursor says so and its reader must scan the tree.
///
/// The kernel does not report a write through a hard link in another folder. It reports a write
/// through a memory mapping only when the mapping is closed.
class TreeWatch {
 public:
  /// Maps a path to true if it is or was a folder. Everything beneath it may then have changed.
  using Changes = std::map<std::string, bool>;

  /// A cursor is not thread-safe, but different cursors may be used on different threads.
  class Cursor {
   public:
    explicit Cursor(const Workspace& workspace) : watch_(workspace.watch()) {}
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() { stop(); }

    /// Returns false if it was started before, or if inotify is not available. An inotify instance
    /// is a limited resource and takes milliseconds to close, so do not start for a small tree.
    bool start();

    /// Stops permanently, and releases the watches that no other cursor uses.
    void stop();

    bool is_active() const { return is_active_; }

    /// Call this before listing the folder. The cursor stops if no more watches are available, or
    /// if other machines can change the file system.
    void add(const InsidePath& path, const Fd& folder);

    /// Returns the changes since the last call. Returns nothing if some may be missing, and every
    /// folder must then be added again.
    std::optional<Changes> take();

   private:
    friend TreeWatch;
    void record(const std::string& path, std::uint32_t mask);

    TreeWatch& watch_;
    bool was_started_ = false;
    bool is_active_ = false;
    // The watch's mutex protects these.
    std::set<int> descriptors_;
    std::optional<Changes> changes_;  ///< Nothing after events were lost.
    std::set<std::string> new_files_;
  };

 private:
  bool add(Cursor& cursor, const InsidePath& path, const Fd& folder);
  void update();
  bool read_events();
  bool deliver(const inotify_event& event, std::string_view name);
  void remove_watches(const std::function<bool(int descriptor, const InsidePath&)>& matches);

  std::mutex mutex_;
  Fd inotify_;
  Fd mounts_;
  std::map<int, InsidePath> folders_;  ///< The key is the watch descriptor.
  std::vector<Cursor*> cursors_;       ///< Only the active ones.
};

}  // namespace tenon
