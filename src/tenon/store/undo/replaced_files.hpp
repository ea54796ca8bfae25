#pragma once

#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// Keeps whatever undo, redo or recover replaces or deletes. Content that undo has copied stays in
/// the store. Anything else is moved into a folder. Borrows the store; call members that write
/// inside its transaction. Not thread-safe.
class ReplacedFiles {
 public:
  static constexpr std::chrono::days kKeptFor{30};

  struct Entry {
    std::int64_t id;
    InsidePath path;
    FileState state;
    std::int64_t time;  ///< In seconds since 1970.
  };

  /// `workspace_folder` is the workspace's part of the state.
  ReplacedFiles(UndoStore& store, const fs::path& workspace_folder)
      : store_(store), folder_(workspace_folder / "replaced") {}

  /// Commit this before the path is touched, so that a kill loses nothing. Returns the entry's id.
  std::int64_t announce(const InsidePath& path, const FileState& state);
  void withdraw(std::int64_t id);

  /// For an announced path that has no copy. Throws std::system_error.
  void move_out(const Workspace& workspace, const InsidePath& path);

  /// The latest first, at and beneath `scope`.
  std::vector<Entry> entries(const InsidePath& scope);

  /// The latest entry that was moved out of `path` in that state.
  std::optional<Entry> find_moved(const InsidePath& path, const FileState& state);

  /// Puts an entry back. Only a file may be in its way. Throws std::runtime_error.
  void put_back(const Workspace& workspace, const Entry& entry);

  // For `tenon recover`.
  /// That version of each path at and beneath `scope`, with parents first. Version 1 is the latest.
  std::vector<Entry> chosen(const InsidePath& scope, std::size_t version);
  /// Stores and announces what is in the entry's way.
  void announce_current(const Workspace& workspace, const Entry& entry);
  /// Like `put_back`, but first moves out whatever has no copy.
  void recover(const Workspace& workspace, const Entry& entry);

  /// Between these calls, a kill could leave a temporary file. `clean_up_after_kill` removes it.
  void begin_recovery() { write_private_file(recovery_mark(), ""); }
  void end_recovery() { try_remove(recovery_mark()); }
  void clean_up_after_kill(const Workspace& workspace);

  /// Forgets what is older than kKeptFor. Returns true if there was any.
  bool expire();

 private:
  fs::path recovery_mark() const { return folder_.parent_path() / "recovering"; }
  fs::path place_of(std::int64_t id) const { return folder_ / std::to_string(id); }

  UndoStore& store_;
  fs::path folder_;
};

}  // namespace tenon
