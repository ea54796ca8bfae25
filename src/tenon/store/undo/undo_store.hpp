#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/store/undo/database.hpp"
#include "tenon/store/undo/file_state.hpp"

namespace tenon {

/// What the index last saw at a path.
struct IndexEntry {
  FileState state;
  std::string stamp;  ///< Equal stamps imply an unchanged state. "" if unknown.
};

/// Iterates over part of the index, in the byte order of its paths. A store allows one reader at a
/// time, and the index must not change while it exists. Views are valid until `next`.
class IndexReader {
 public:
  explicit IndexReader(Database::Rows rows) : rows_(std::move(rows)) { next(); }

  /// False past the end.
  explicit operator bool() const { return !path_.empty(); }
  void next() { path_ = rows_.next() ? rows_.view(0) : ""; }

  std::string_view path() const { return path_; }
  FileState state() const { return FileState::from_text(rows_.view(1)); }
  std::string_view stamp() const { return rows_.view(2); }

 private:
  Database::Rows rows_;
  std::string_view path_;
};

/// Which task a set of changes belongs to.
struct TaskLabel {
  std::string session;  ///< "" for a call outside any session.
  std::string id;       ///< The same as in the session's file; "" where there is none.
  std::string goal;
};

struct StoredTask {
  enum class Status { applied, partial, undone };  ///< The numbers are stored.
  std::int64_t id;
  std::string session;
  std::string goal;
  Status status;
};

/// An action that has begun, and whose changes are not recorded yet.
struct OpenAction {
  std::string owner;  ///< The name of the liveness file that its process keeps locked.
  std::int64_t task;
  InsidePath scope;
  std::int64_t started;  ///< In nanoseconds since 1970.
};

/// The tables of one workspace's undo data. Call members that write inside `transact`. Members
/// throw Error. Not thread-safe, but safe to share between processes.
class UndoStore {
 public:
  static constexpr std::int64_t kMaxTasks = 100;
  static constexpr std::int64_t kMaxBytes = 4'000'000'000;

  explicit UndoStore(const fs::path& file);

  void transact(const std::stop_token& stop, Durability durability,
                const std::function<void()>& work) {
    db_.transact(stop, durability, work);
  }

  void add_content(const std::string& digest, std::string_view content);
  std::string content(const std::string& digest);

  /// The entries at and beneath `scope`.
  IndexReader read_index(const InsidePath& scope);

  /// Returns the state that the index had.
  FileState exchange_index(const InsidePath& path, const IndexEntry& entry);

  std::int64_t add_task(const TaskLabel& label);
  bool is_open_task(std::int64_t task);

  /// Merges the change with the task's earlier change to that path. Discards the redo history.
  void add_change(std::int64_t task, const Change& change);
  std::vector<Change> changes(std::int64_t task);

  std::optional<StoredTask> task_to_undo();
  std::optional<StoredTask> task_to_redo();
  void set_status(std::int64_t task, StoredTask::Status status);

  void open_action(const OpenAction& action);
  void close_actions(const std::string& owner);
  std::vector<OpenAction> open_actions();

  /// A note is sent to the session's model at its next task.
  void add_note(const std::string& session, const std::string& text);
  std::vector<std::string> take_notes(const std::string& session);

  /// Deletes unused content, and the oldest tasks above the limits. The latest task always stays.
  void prune();

 private:
  std::optional<StoredTask> first_task(const std::string& condition_and_order);
  void drop_unused();

  Database db_;
  bool may_have_unused_ = false;  ///< Since this was opened or pruned.
};

}  // namespace tenon
