// Every call goes through the same steps, whoever makes it:
//
//   prepare the action -> interceptors -> handler -> interceptors, in reverse -> render -> event

#pragma once

#include <memory>
#include <span>

#include "tenon/core/interceptor.hpp"
#include "tenon/core/journal.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/core/registry.hpp"

namespace tenon {

/// The tools that one agent may call.
using ToolSet = std::vector<ToolSpec>;

/// Describes who makes a call: an agent, another call, or the user.
struct Caller {
  std::stop_token stop = {};
  EventSink emit = [](const Event&) {};
  std::size_t max_result_bytes = kMaxResultBytes;
  const ToolSet* tools = nullptr;  ///< Borrowed. Null for all tools.
  std::string parent = {};         ///< The id of the call that this caller runs in, or "".
  int depth = 0;                   ///< Above 0 if the caller is a tool's handler.
  /// Starts a sub-agent for the call with that id. Empty if there can be none.
  std::function<std::string(const std::string& call_id, const std::string& job)> delegate = {};
  /// Gets each result before its event is emitted, so that it can be stored first. Must not throw.
  std::function<void(const ToolCall&, const ToolResult&)> on_result = {};
  bool is_cut_off = false;  ///< The calls are from a reply that was cut off, so none may run.
  bool is_program =
      false;  ///< The user's own script makes the call, and no model reads the result.
};

/// Gives every call exactly one result: whatever goes wrong becomes an error result. Borrows the
/// registry and the journal. It is used on one thread, and is re-entrant: a handler may dispatch.
class Dispatcher {
 public:
  static constexpr std::size_t kMaxAtOnce = 8;
  static constexpr int kMaxDepth = 8;

  /// The journal gets the results of calls that have a parent, since no transcript stores those.
  explicit Dispatcher(const Registry& registry, std::vector<Interceptor> interceptors = {},
                      std::shared_ptr<const Redactor> redactor = std::make_shared<Redactor>(),
                      Journal* journal = nullptr);

  /// Emits `tool_call`, the call's own events, and `tool_result`.
  ToolResult dispatch(const ToolCall& call, const Caller& caller = {}) const;

  /// Consecutive calls to tools that only read run in parallel. Events and results still come in
  /// the order of the calls, and on this thread.
  void dispatch_all(std::span<const ToolCall> calls, const Caller& caller) const;

  const Registry& registry() const { return registry_; }

 private:
  class Execution;

  void run_in_parallel(std::span<const ToolCall> calls, const Caller& caller) const;

  const Registry& registry_;
  std::vector<Interceptor> interceptors_;
  std::shared_ptr<const Redactor> redactor_;
  Journal* journal_;
};

}  // namespace tenon
