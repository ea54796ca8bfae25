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

class Mailbox;

/// A request for a sub-agent. It is made on the handler's thread, and all of it is borrowed.
struct Delegation {
  const std::string& call_id;
  const SubAgentJob& job;
  const std::stop_token& stop;
  const EventSink& emit;
  Mailbox& agent_thread;
  std::size_t side_by_side;  ///< How many sub-agents may be running, including this one.
};

/// Describes who makes a call: an agent, another call, or the user.
struct Caller {
  std::stop_token stop = {};
  EventSink emit = [](const Event&) {};
  std::size_t max_result_bytes = kMaxResultBytes;
  const ToolSet* tools = nullptr;  ///< Borrowed. Null for all tools.
  std::string parent = {};         ///< The id of the call that this caller runs in, or "".
  int depth = 0;                   ///< Above 0 if the caller is a tool's handler.
  /// Runs a sub-agent, and returns its answer. Empty if there can be none.
  std::function<std::string(const Delegation&)> delegate = {};
  /// Gets each result before its event is emitted, so that it can be stored first. Must not throw.
  std::function<void(const ToolCall&, const ToolResult&)> on_result = {};
  bool is_cut_off = false;       ///< The calls are from a reply that was cut off, so none may run.
  bool is_program = false;       ///< The user's own script makes the call, and no model reads it.
  bool may_write = true;         ///< False inside a call that has promised not to.
  std::string agent = {};        ///< The name of the sub-agent, or "".
  int* inner_calls = nullptr;    ///< Borrowed. Counts those inside the outermost call.
  std::size_t side_by_side = 1;  ///< As in Delegation.
};

/// Gives every call exactly one result: whatever goes wrong becomes an error result. Borrows the
/// registry and the journal. It is used on one thread, and is re-entrant: a handler may dispatch.
class Dispatcher {
 public:
  static constexpr std::size_t kMaxAtOnce = 8;
  static constexpr int kMaxDepth = 8;
  static constexpr int kMaxInnerCalls = 10'000;  ///< Inside one call, at all depths together.

  /// The journal gets the results of calls that have a parent, since no transcript stores those.
  explicit Dispatcher(const Registry& registry, std::vector<Interceptor> interceptors = {},
                      std::shared_ptr<const Redactor> redactor = std::make_shared<Redactor>(),
                      Journal* journal = nullptr);

  /// Emits `tool_call`, the call's own events, and `tool_result`.
  ToolResult dispatch(const ToolCall& call, const Caller& caller = {}) const;

  /// Consecutive calls to tools that only read run in parallel. Events and results still come in
  /// the order of the calls, and on this thread. So do consecutive sub-agents that only read,
  /// except that their events come as they happen.
  void dispatch_all(std::span<const ToolCall> calls, const Caller& caller) const;

  /// For a sub-agent on another thread: its `dispatch_all` runs on the mailbox's thread. Borrows
  /// the mailbox.
  Dispatcher through(Mailbox& mailbox) const;

  const Registry& registry() const { return registry_; }

 private:
  class Execution;

  enum class Overlap { none, readers, sub_agents };

  Overlap overlap_of(const ToolCall& call) const;
  void dispatch_groups(std::span<const ToolCall> calls, const Caller& caller) const;
  void run_in_parallel(std::span<const ToolCall> calls, const Caller& caller,
                       Overlap overlap) const;

  const Registry& registry_;
  std::vector<Interceptor> interceptors_;
  std::shared_ptr<const Redactor> redactor_;
  Journal* journal_;
  Mailbox* agent_thread_ = nullptr;
};

}  // namespace tenon
