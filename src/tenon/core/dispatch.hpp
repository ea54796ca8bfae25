#pragma once

#include <cstdint>
#include <span>
#include <stop_token>

#include "tenon/core/event.hpp"
#include "tenon/core/message.hpp"
#include "tenon/core/policy.hpp"
#include "tenon/core/registry.hpp"
#include "tenon/core/secrets.hpp"

namespace tenon {

/// The most bytes that a result may have: kMaxResultBytes, or a quarter of the window.
std::size_t result_limit(std::int64_t window_tokens);

/// The one way from a call to its result. Borrows the registry and the policy, which must outlive
/// it. Questions and events stay on the caller's thread.
class Dispatcher {
 public:
  static constexpr std::size_t kMaxAtOnce = 8;

  /// Runs an action that the policy has let through. This is where it is recorded, for the journal
  /// and for undo. For tools that only read, it is called on several threads at once.
  using Runner = std::function<std::string(const ToolCall&, const Action&, Context&)>;

  Dispatcher(const Registry& registry, Policy& policy, Secrets secrets = {}, Runner runner = {});

  /// Gives each call one result, in order, between a `tool_call` and a `tool_result` event to
  /// `shared.emit`. Whatever goes wrong is an error result, whose content is valid UTF-8 within the
  /// limit. Neighbouring calls to tools that only read run at the same time; any other runs alone.
  void dispatch_all(std::span<const ToolCall* const> calls, const Context& shared) const;

  /// The same for one call.
  ToolResult dispatch(const ToolCall& call, const Context& shared = {}) const;

  const Registry& registry() const { return registry_; }

 private:
  struct Job;

  bool may_overlap(const ToolCall& call) const;
  Job admit(const ToolCall& call, const Context& shared) const;
  Action prepare(const ToolCall& call) const;
  ResultEvent run(const Job& job, Context context) const;
  void run_together(std::span<const ToolCall* const> calls, const Context& shared) const;

  const Registry& registry_;
  Policy& policy_;
  Secrets secrets_;
  Runner runner_;
};

}  // namespace tenon
