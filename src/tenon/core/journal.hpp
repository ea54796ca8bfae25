#pragma once

#include <optional>

#include "tenon/core/entry.hpp"
#include "tenon/core/interceptor.hpp"
#include "tenon/core/task.hpp"

namespace tenon {

/// Stores a session as it happens. It is called on the agent's thread. No member throws, so that
/// each call still gets its result; the loop checks `failure` before it continues.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual void begin_task(const std::string& goal) = 0;
  virtual void add(const Entry& entry) = 0;
  /// Records that a call is about to run.
  virtual void add_intent(const Call& call) = 0;
  /// Waits until that record would survive a power failure.
  virtual void await_sync() = 0;
  /// Records a call that is not in the transcript: a sub-agent's, or one that a handler made.
  virtual void add_nested(const ToolCall& call, const ToolResult& result, const std::string& parent,
                          bool is_from_handler) = 0;
  virtual void end_task(const TaskState& task) = 0;

  /// Why a record of this task could not be written.
  virtual std::optional<Error> failure() const = 0;
};

/// Lets a call run only after its intent is recorded. `meanwhile` runs while the record goes to the
/// disk, so that its own wait for the disk adds no time. Borrows the journal.
std::vector<Interceptor> journal_interceptors(Journal& journal, Interceptor meanwhile);

}  // namespace tenon
