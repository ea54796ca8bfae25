#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "tenon/os/workspace.hpp"

struct inotify_event;

namespace tenon {

/// Learns from inotify which paths change in the folders that are added. Where it can't, it says
/// so, and its owner looks for itself. The kernel does not report a write through a hard link in
/// some other folder, nor one through a mapping until that is closed. Not thread-safe.
class TreeWatch {
 public:
  /// Whether each path is, or was, a folder. What is beneath such a one may have changed too.
  using Changes = std::map<std::string, bool>;

  /// False if it was started before, or can't be. It takes one of the user's inotify instances,
  /// and some milliseconds to end, so it is not worth having for a small tree.
  bool start();

  /// For good. It leaves the watches to the user's other programs.
  void give_up();

  bool is_on() const { return static_cast<bool>(inotify_); }

  /// Call it before listing the folder. Gives up when watches run out, or on a file system that
  /// other machines may change.
  void add(const InsidePath& path, const Fd& folder);

  /// Since the last call. Nothing if some may be missing; every folder must then be added again.
  std::optional<Changes> take();

 private:
  struct Batch {
    Changes changes;
    std::set<std::string> new_files;
  };

  bool have_mounts_changed() const;
  bool note(const inotify_event& event, std::string_view name, Batch& batch);
  void forget(const InsidePath& moved);

  Fd inotify_;
  Fd mounts_;
  bool was_started_ = false;
  std::map<int, InsidePath> folders_;  ///< By watch descriptor.
};

}  // namespace tenon
