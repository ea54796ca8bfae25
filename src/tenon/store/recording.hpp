// A session as read from its file. Plain values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tenon/core/entry.hpp"
#include "tenon/core/task.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// A call with the result that it got.
struct RecordedStep {
  ToolCall call;
  ToolResult result;
  bool was_tried = true;  ///< False for a call from a reply that was cut off.
};

struct RecordedTask {
  TaskState state;  ///< `interrupted` if the file ends before the task does.
  std::string started = {};
  std::string model = {};
  std::int64_t window = 0;
  std::vector<RecordedStep> steps = {};
};

struct Recording {
  static constexpr std::size_t kMaxBytes = 1'000'000'000;

  std::string id;
  std::string workspace = {};
  std::vector<Entry> entries = {};
  std::vector<RecordedTask> tasks = {};
  std::map<std::string, std::int64_t> lowered_windows = {};  ///< By model, after overflows.
  std::size_t damaged = 0;

  /// The calls that the file ends without a result for: `unknown` if one had started, else
  /// `cancelled`. They are among the last task's steps too.
  std::vector<RecordedStep> left_open = {};

  /// Reads whatever is sound. Throws Error if it is unreadable or of a later version.
  static Recording read(const fs::path& path);

  /// For the user; "" if there is no damage.
  std::string damage_warning() const;
};

}  // namespace tenon
