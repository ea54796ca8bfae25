// A session as read from its file. Plain values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tenon/core/entry.hpp"
#include "tenon/core/task.hpp"

namespace tenon {

/// A call with the result that it got.
struct RecordedStep {
  ToolCall call;
  ToolResult result;
  /// False if replay must not make the call: its reply was cut off, or a handler made it.
  bool is_replayable = true;
  std::string parent = {};
};

struct RecordedTask {
  TaskState state;      ///< `interrupted` if the file ends before the task does.
  std::string id = {};  ///< The same as in the undo store. Tasks of version 1 have none.
  std::string started = {};
  std::string model = {};
  std::int64_t window = 0;
  std::vector<RecordedStep> steps = {};
};

struct Recording {
  std::string id;
  std::string workspace = {};
  std::vector<Entry> entries = {};
  std::vector<RecordedTask> tasks = {};
  std::map<std::string, std::int64_t> lowered_windows = {};  ///< By model, after overflows.
  std::size_t damaged = 0;

  /// The calls with no result at the end of the file: `unknown` if they had started, else
  /// `cancelled`. They are also among the last task's steps.
  std::vector<RecordedStep> left_open = {};
};

/// What a list of sessions shows.
struct SessionSummary {
  std::string id;
  std::string started;
  std::string goal;  ///< Of the first task.
  std::size_t tasks;
  std::string model;  ///< This and the status are of the last task.
  std::string status;
};

}  // namespace tenon
