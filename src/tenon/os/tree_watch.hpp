#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tenon/os/folder_listing.hpp"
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

  /// Stands for a folder as it was when its watch was added.
  struct Ticket {
    int descriptor;
    std::uint64_t serial;
  };

  /// A folder's entries, which were read after it got the ticket.
  struct Listing {
    Ticket ticket;
    std::shared_ptr<const FolderListing> entries;
  };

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

    /// Watches a folder that may be added later. Call it before listing the folder. Returns nothing
    /// if it can't be watched, or if the cursor is not active. Unlike the rest, it is thread-safe.
    std::optional<Ticket> prepare(const InsidePath& path, const Fd& folder) const;

    /// Returns false, and adds nothing, if the folder is known to have changed since its ticket.
    bool add_if_unchanged(const Ticket& ticket);

    /// Returns the changes since the last call. Returns nothing if some may be missing, and every
    /// folder must then be added again.
    std::optional<Changes> take();

   private:
    friend TreeWatch;
    void record(const std::string& path, std::uint32_t mask);

    TreeWatch& watch_;
    bool was_started_ = false;
    bool is_active_ = false;  ///< It changes only under both of the watch's locks.
    // The watch's mutex protects these.
    std::unordered_set<int> descriptors_;
    std::optional<Changes> changes_;  ///< Nothing after events were lost.
    std::set<std::string> new_files_;
  };

  /// Keeps a folder's listing for later walks. Thread-safe.
  void keep_listing(const InsidePath& path, Listing listing);

  /// Returns nothing if an event has outdated it. Events are read by `start` and `take`.
  /// Thread-safe.
  std::optional<Listing> find_listing(const InsidePath& path);

 private:
  struct WatchedFolder {
    InsidePath path;
    std::uint64_t serial;  ///< It changes with each event.
  };

  std::optional<Ticket> add_watch(const InsidePath& path, const Fd& folder);
  bool is_valid(const Ticket& ticket) const;
  void forget_folders();
  void update();
  bool read_events();
  bool deliver(const inotify_event& event, std::string_view name);
  void remove_watches(const std::function<bool(int descriptor, const InsidePath&)>& matches);

  /// Threads share this lock to add watches. Reading events or removing watches needs it alone, and
  /// `mutex_` after it. So a watch can't end between its system call and its entry in `folders_`.
  std::shared_mutex instance_mutex_;
  Fd inotify_;
  Fd mounts_;

  std::mutex mutex_;                                   ///< Protects the members below.
  std::unordered_map<int, WatchedFolder> folders_;     ///< The key is the watch descriptor.
  std::unordered_map<std::string, Listing> listings_;  ///< By path. Its ticket may be outdated.
  std::uint64_t last_serial_ = 0;
  std::vector<Cursor*> cursors_;  ///< Only the active ones.
};

}  // namespace tenon
