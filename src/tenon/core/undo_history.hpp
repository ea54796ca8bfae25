// Undo as a front end sees it. The structs are plain values.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace tenon {

/// What an undo is about to do.
struct UndoPlan {
  struct Step {
    std::string path;
    std::string description;  ///< "remove a.txt (changed during a command)".
  };
  std::string goal;
  std::vector<Step> steps = {};
  std::vector<std::string> cautions = {};  ///< Reasons to think twice, as whole sentences.
  bool is_other_session = false;
};

struct UndoRequest {
  std::string session = {};  ///< Its tasks come first, and another session's need confirmation.
  std::vector<std::string> kept_paths = {};  ///< These and what is beneath them are left alone.
  /// Is asked unless the undo only reverts what file tools wrote. It returns more paths to leave
  /// alone, or nothing to cancel. If it is empty, a path that may be another session's is left
  /// alone.
  std::function<std::optional<std::vector<std::string>>(const UndoPlan&)> confirm = {};
  std::string task = {};  ///< If set: the key of the only task that may be undone.
  std::string kept_reason = "you chose to keep it";  ///< For the report.
};

/// What an undo or a redo did.
struct UndoReport {
  std::string goal;
  std::vector<std::string> restored = {};  ///< "removed a.txt", "restored b.txt".
  std::vector<std::string> skipped = {};   ///< "c.txt: why".
  std::vector<std::string> cautions = {};
  bool failed = false;  ///< True if a retry could restore more.
  bool cancelled = false;
  bool can_retry = false;  ///< A later undo may return to some of its paths.
};

struct UndoableTask {
  std::string goal;
  std::string session;
  std::int64_t time;  ///< In seconds since 1970, or 0 if it is unknown.
  std::size_t paths;
  bool is_retry;         ///< These paths were left alone by an earlier undo.
  std::string key = {};  ///< The task's id in its session, or else `#` and a number.
  std::vector<std::string> some_paths = {};  ///< The first 20 files.

  bool is_of_version_1() const { return key.starts_with('#'); }
};

/// Something that undo, redo or recover replaced or deleted.
struct ReplacedPath {
  std::string path;
  std::int64_t time;    ///< In seconds since 1970.
  std::size_t version;  ///< 1 for the latest of this path.
};

struct TaskChanges {
  std::size_t files = 0;
  std::vector<std::string> uncopied_folders = {};  ///< Changed folders that undo does not copy.
};

using DiffSink = std::function<void(std::string_view)>;

/// The tasks that have changed a workspace. Members throw Error or Interrupted, and return nothing
/// if there is no such task. Not thread-safe.
class UndoHistory {
 public:
  virtual ~UndoHistory() = default;
  virtual std::optional<UndoReport> undo(const UndoRequest& request,
                                         const std::stop_token& stop) = 0;
  virtual std::optional<UndoReport> redo(const std::string& session,
                                         const std::stop_token& stop) = 0;
  /// Prints the changes of the task that `undo` would revert, and returns its goal.
  virtual std::optional<std::string> diff(const std::string& session, const DiffSink& print,
                                          const std::stop_token& stop) = 0;
  /// In the order in which they would be undone.
  virtual std::vector<UndoableTask> tasks(const std::stop_token& stop) = 0;
  /// Whether a limit may have removed the changes of tasks that began at that time, in seconds
  /// since 1970.
  virtual bool may_have_dropped(std::int64_t time) = 0;
  /// The latest first.
  virtual std::vector<ReplacedPath> replaced() = 0;
  /// Puts back that version of the path, or of each path beneath it. `confirm` is asked before
  /// existing paths are replaced, and may be empty.
  virtual UndoReport recover(const std::string& path, std::size_t version,
                             const std::function<bool(const std::string&)>& confirm,
                             const std::stop_token& stop) = 0;
  /// By the latest task of this process.
  virtual TaskChanges latest_changes() = 0;
  /// The folders outside the workspace that tasks have worked in. Paths in them are absolute.
  virtual std::vector<std::string> added_folders() = 0;
};

}  // namespace tenon
