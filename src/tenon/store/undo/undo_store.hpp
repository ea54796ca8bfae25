#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenon/store/undo/database.hpp"
#include "tenon/store/undo/file_state.hpp"

namespace tenon {

/// What the index last saw at a path.
struct IndexEntry {
  FileState state;
  std::string stamp;  ///< Of its status; while that is the same, so is the state. "" if in doubt.
};

using Index = std::map<std::string, IndexEntry, std::less<>>;

struct StoredTask {
  enum class Standing { applied, partial, undone };  ///< The numbers are stored.
  std::int64_t id;
  std::string session;
  std::string goal;
  Standing standing;
};

/// An action that has begun and not been accounted for.
struct OpenAction {
  std::string owner;  ///< Names the file that its process holds locked.
  std::int64_t task;
  InsidePath scope;
  std::int64_t started;  ///< In nanoseconds since 1970.
};

/// The tables of one workspace's undo data. Call what changes them inside `transact`. Members throw
/// Error. Not thread-safe, but safe to share between processes.
class UndoStore {
 public:
  static constexpr std::int64_t kMaxTasks = 100;
  static constexpr std::int64_t kMaxBytes = 4'000'000'000;

  explicit UndoStore(const fs::path& file);

  void transact(const std::stop_token& stop, const std::function<void()>& work) {
    db_.transact(stop, work);
  }

  void add_content(const std::string& digest, std::string_view content);
  std::string content(const std::string& digest);

  /// The entries at and beneath `scope`.
  Index index(const InsidePath& scope);
  void set_index(const InsidePath& path, const IndexEntry& entry);

  std::int64_t add_task(const std::string& session, const std::string& goal);
  bool is_open_task(std::int64_t task);

  /// Joins the change to what the task did to that path before. Ends the chance to redo.
  void add_change(std::int64_t task, const Change& change);
  std::vector<Change> changes(std::int64_t task);

  std::optional<StoredTask> task_to_undo();
  std::optional<StoredTask> task_to_redo();
  void set_standing(std::int64_t task, StoredTask::Standing standing);

  void open_action(const OpenAction& action);
  void close_actions(const std::string& owner);
  std::vector<OpenAction> open_actions();

  /// For the model of a session, at its next task.
  void add_note(const std::string& session, const std::string& text);
  std::vector<std::string> take_notes(const std::string& session);

  /// Drops the oldest tasks past the limits, never the latest, and the content that nothing needs.
  void prune();

 private:
  std::optional<StoredTask> first_task(const std::string& condition_and_order);
  void drop_unused();

  Database db_;
};

}  // namespace tenon
