#pragma once

#include <condition_variable>
#include <thread>

#include "tenon/os/tree_watch.hpp"

namespace tenon {

/// Lists folders and reads the status of their entries on all cores, a little ahead of a
/// TreeWalker. Its threads start only in a tree that is large enough, and end with it. Borrows the
/// workspace. Call `take` on one thread.
class ReadAhead {
 public:
  static constexpr std::size_t kMaxThreads = 16;
  static constexpr std::size_t kMaxEntriesAhead = 20'000;  ///< This limits the memory.

  struct Folder {
    std::vector<FolderEntry> entries;  ///< Sorted by name.
    std::optional<TreeWatch::Ticket> ticket;
  };

  /// Guesses whether the walker will enter a folder. It is called on several threads.
  using Filter = std::function<bool(const InsidePath& folder)>;

  /// With `watches`, each folder is prepared in the workspace's watch.
  ReadAhead(const Workspace& workspace, bool watches, Filter will_enter)
      : workspace_(workspace), watches_(watches), will_enter_(std::move(will_enter)) {}

  /// Folders must be taken in the walker's order, and those that it skips are dropped. Returns
  /// nothing if there was any error, which the walker finds again by reading the folder itself.
  std::optional<Folder> take(const InsidePath& path);

 private:
  /// The keys sort in the walker's order.
  static std::string key_of(const InsidePath& path) {
    return path.text == "." ? "" : path.text + "/";
  }

  std::optional<Folder> read(const InsidePath& path) const;
  void read_first_waiting(std::unique_lock<std::mutex>& lock);
  bool has_work() const { return !waiting_.empty() && entries_ahead_ < kMaxEntriesAhead; }
  void drop_skipped();
  void start_threads();

  const Workspace& workspace_;
  const bool watches_;
  const Filter will_enter_;

  std::mutex mutex_;  ///< Protects the members below, except the threads.
  std::condition_variable_any changed_;
  std::string position_;  ///< The key of the folder that the walker asked for last.
  std::map<std::string, InsidePath> waiting_;
  std::set<std::string> being_read_;
  std::map<std::string, std::optional<Folder>> ready_;
  std::size_t entries_ahead_ = 0;

  bool has_started_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tenon
