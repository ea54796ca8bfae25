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
  std::string id;       ///< The same as in the session's file, if there is one.
  std::string goal;
};

struct StoredTask {
  /// The numbers are stored. A `dormant` task can't be redone, but has pending changes.
  enum class Status { applied, partial, undone, dormant };
  std::int64_t id;
  std::string session;
  std::string goal;
  Status status;
  // In nanoseconds since 1970, or 0 if unknown.
  std::int64_t started;
  std::int64_t ended;
  std::int64_t restored;  ///< When the latest undo or redo of it began.
  std::string label;      ///< TaskLabel::id.

  /// It was undone, so only its pending changes are left.
  bool is_retry() const { return status == Status::undone || status == Status::dormant; }
};

/// An action that has begun, and whose changes are not recorded yet.
struct OpenAction {
  std::string owner;  ///< The name of the liveness file that its process keeps locked.
  std::int64_t task;
  InsidePath scope;
  std::int64_t started;  ///< In nanoseconds since 1970.
  std::string command = {};
};

/// The tables of one workspace's undo data. Call members that write inside `transact`. Members
/// throw Error. Not thread-safe, but safe to share between processes.
class UndoStore {
 public:
  static constexpr const char* kFileName = "undo.sqlite";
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

  /// The paths of the index's folders that have no copy.
  std::vector<InsidePath> uncopied_folders();

  /// Set while the workspace is too large because of what a command has added.
  bool is_overgrown() { return db_.integer("SELECT 1 FROM flags WHERE name = 'overgrown'") != 0; }
  void set_overgrown(bool is_overgrown);

  /// Returns the task with the same id instead, if that is not undone, and gives it the new goal.
  std::int64_t add_task(const TaskLabel& label, std::int64_t time);
  void set_end(std::int64_t task, std::int64_t time);
  bool is_open_task(std::int64_t task);

  /// Merges the change with the task's earlier change to that path. Discards the redo history.
  void add_change(std::int64_t task, const Change& change);
  std::vector<Change> changes(std::int64_t task);
  bool has_changes_within(const InsidePath& path);  ///< By any task.

  /// Those of `session` come first. This includes undone tasks with pending changes.
  std::vector<StoredTask> tasks_to_undo(const std::string& session);
  std::optional<StoredTask> task_to_redo(const std::string& session);
  std::vector<StoredTask> partial_tasks() { return tasks_where("standing = 1", {}); }
  void begin_restore(std::int64_t task, std::int64_t time);
  void set_status(std::int64_t task, StoredTask::Status status);
  void set_pending(std::int64_t task, const InsidePath& path, bool is_pending);
  /// Once an earlier task has restored a path, a later task's state of it would match only by
  /// chance.
  void clear_pending_after(std::int64_t task, const InsidePath& path);

  void add_command_time(std::int64_t started, std::int64_t ended);
  bool was_in_command(std::int64_t time);

  void open_action(const OpenAction& action);
  void close_actions(const std::string& owner);
  std::vector<OpenAction> open_actions();

  /// A note is sent to the session's model at its next task.
  void add_note(const std::string& session, const std::string& text);
  std::vector<std::string> take_notes(const std::string& session);

  /// Gives a session's tasks to its copy, and with `with_notes` a copy of its notes too.
  void hand_over(const std::string& session, const std::string& copy, bool with_notes);
  /// Whether the store is full, and its oldest task began after that time.
  bool may_have_dropped(std::int64_t time);

  /// Deletes unused content, and the oldest tasks above the limits. The latest task always stays.
  void prune(bool may_have_unused = false);

  /// Deletes every task and the index. What undo has replaced stays.
  void clear();

  Database& database() { return db_; }

 private:
  void forget_redo();
  std::vector<StoredTask> tasks_where(const std::string& condition_and_order,
                                      std::initializer_list<Database::Value> values);
  void drop_unused();

  Database db_;
  bool may_have_unused_ = false;  ///< Since this was opened or pruned.
};

}  // namespace tenon
