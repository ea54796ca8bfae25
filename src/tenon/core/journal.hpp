#pragma once

#include <optional>

#include "tenon/core/entry.hpp"
#include "tenon/core/task.hpp"

namespace tenon {

/// Where a session is written down as it happens. Called on the agent's thread. No member throws,
/// so that each call still gets its result: the loop looks at `failure` before it goes on.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual void begin_task(const std::string& goal) = 0;
  virtual void add(const Entry& entry) = 0;
  /// A sub-agent's call, which is no part of the transcript.
  virtual void add_delegated(const ToolCall& /*call*/, const ToolResult& /*result*/) {}
  virtual void end_task(const TaskState& task) = 0;

  /// Why something of this task could not be written.
  virtual std::optional<Error> failure() const = 0;
};

}  // namespace tenon
