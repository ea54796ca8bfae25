#pragma once

#include <condition_variable>
#include <thread>

#include "tenon/os/tree_walker.hpp"

namespace tenon {

/// Reads folders on all cores, a little ahead of a TreeWalker. With an active watch, it lists only
/// the folders whose listing the watch does not have, and leaves those listings there. Its threads
/// start only in a tree that is large enough, and end with it. Borrows its arguments. Call `take`
/// on one thread.
class ReadAhead {
 public:
  static constexpr std::size_t kMaxThreads = 16;
  static constexpr std::size_t kMaxEntriesAhead = 20'000;  ///< This limits the memory.

  /// The functions are called on several threads.
  struct Options {
    std::function<bool(const InsidePath& folder)> will_enter;         ///< It may be a guess.
    std::function<bool(const InsidePath&, FileKind)> is_wanted = {};  ///< By default, all entries.
    bool reads_status = false;
  };

  /// `watch` may be null.
  ReadAhead(const Workspace& workspace, TreeWatch::Cursor* watch, Options options)
      : workspace_(workspace),
        watch_(watch),
        was_watching_(is_watching()),
        options_(std::move(options)) {}

  /// Returns the wanted entries, sorted by name, and adds the folder to the watch. Folders that the
  /// walker has skipped are dropped. Returns nothing if there was an error or the folder has
  /// changed. The walker must then read the folder itself.
  std::optional<std::vector<FolderEntry>> take(const InsidePath& path);

 private:
  struct Folder {
    std::vector<FolderEntry> entries;
    std::optional<TreeWatch::Ticket> ticket;
  };

  /// The keys sort in the walker's order.
  static std::string key_of(const InsidePath& path) {
    return path.text == "." ? "" : path.text + "/";
  }

  bool is_watching() const { return watch_ != nullptr && watch_->is_active(); }
  std::vector<FolderEntry> wanted_entries(const InsidePath& path,
                                          const FolderListing& listing) const;
  std::optional<TreeWatch::Listing> find_listing(const InsidePath& path) const;
  Folder list(const InsidePath& path, const Fd& folder) const;
  Folder from_listing(const InsidePath& path, const TreeWatch::Listing& known) const {
    return {wanted_entries(path, *known.entries), known.ticket};
  }
  std::optional<Folder> read(const InsidePath& path) const;
  std::optional<Folder> wait_for(const InsidePath& path);
  void read_first_waiting(std::unique_lock<std::mutex>& lock);
  bool has_work() const { return !waiting_.empty() && entries_ahead_ < kMaxEntriesAhead; }
  void drop_skipped();
  void start_threads();

  const Workspace& workspace_;
  TreeWatch::Cursor* const watch_;
  const bool was_watching_;
  const Options options_;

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
