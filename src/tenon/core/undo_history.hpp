#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace tenon {

/// What an undo or a redo did. A plain value.
struct UndoReport {
  std::string goal;
  std::vector<std::string> restored = {};  ///< "removed a.txt", "restored b.txt".
  std::vector<std::string> skipped = {};   ///< "c.txt: why".
  bool failed = false;                     ///< True if a retry could restore more.
};

using DiffSink = std::function<void(std::string_view)>;

/// The tasks that have changed a workspace. Members throw Error or Interrupted, and return nothing
/// if there is no such task. Not thread-safe.
class UndoHistory {
 public:
  virtual ~UndoHistory() = default;
  virtual std::optional<UndoReport> undo(const std::stop_token& stop) = 0;
  virtual std::optional<UndoReport> redo(const std::stop_token& stop) = 0;
  /// Prints the changes of the task that `undo` would revert, and returns its goal.
  virtual std::optional<std::string> diff(const DiffSink& print, const std::stop_token& stop) = 0;
  /// Counts the files, but not the folders, that the latest task of this process changed.
  virtual std::size_t files_changed() = 0;
};

}  // namespace tenon
