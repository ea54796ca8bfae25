// A session as read from its file. Plain values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tenon/core/check_progress.hpp"
#include "tenon/core/entry.hpp"
#include "tenon/core/event.hpp"
#include "tenon/core/task.hpp"

namespace tenon {

/// A call with the result that it got.
struct RecordedStep {
  ToolCall call;
  ToolResult result;
  /// False if replay must not make the call: its reply was cut off, a handler made it, or its
  /// attempt was undone.
  bool is_replayable = true;
  std::string parent = {};
};

struct RecordedCheck {
  CheckEvent result;
  std::size_t steps_before;  ///< Of its task.
};

struct RecordedTask {
  TaskState state;      ///< `interrupted` if the file ends before the task does.
  std::string id = {};  ///< The same as in the undo store. Tasks of version 1 have none.
  std::string started = {};
  std::string model = {};
  std::int64_t window = 0;
  std::vector<RecordedStep> steps = {};
  std::string typed = {};          ///< What the user entered, if the goal was made from it.
  bool was_planning = false;       ///< It began in the mode `plan`.
  std::int64_t prompt_number = 0;  ///< Of its entry.
  /// The keys in undo of the tasks that followed this one in branches that were abandoned.
  std::vector<std::string> abandoned_changes = {};
  std::optional<CheckProgress> progress = {};  ///< The latest, if it has a check.
  std::vector<RecordedCheck> checks = {};

  const std::string& as_typed() const { return typed.empty() ? state.goal : typed; }
};

struct Spending {
  std::string model;
  Usage usage;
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
  std::vector<std::string> ancestors = {};  ///< The sessions that it was copied from.
  std::vector<Spending> spending = {};  ///< By tasks, compactions and abandoned branches, in order.
};

/// What a list of sessions shows.
struct SessionSummary {
  std::string id;
  std::string started;
  std::string goal;  ///< Of the first task.
  std::size_t tasks;
  std::string model;  ///< This and the status are of the last task.
  std::string status;
  std::string latest_goal = {};  ///< Its start, or "" if it is unknown.
};

}  // namespace tenon
