// The outcome of one task, separate from the history. Plain values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/core/error.hpp"
#include "tenon/core/message.hpp"

namespace tenon {

enum class TaskStatus { done, stopped, interrupted, failed };

struct TaskStep {
  ToolCall call;
  Outcome outcome;
};

/// How a task's check has ended.
struct CheckSummary {
  std::string command;
  bool passed = false;
  int attempts = 0;  ///< How many were started.
};

struct TaskState {
  std::string goal;
  TaskStatus status = TaskStatus::done;
  int steps_used = 0;                ///< Model replies, without the closing summary.
  std::vector<TaskStep> steps = {};  ///< One for each call.
  std::string answer = {};
  Usage usage = {};
  std::optional<Error> error = {};
  std::optional<CheckSummary> check = {};  ///< If the task had one.
};

}  // namespace tenon
