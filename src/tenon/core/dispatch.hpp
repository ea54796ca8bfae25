#pragma once

#include <cstdint>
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
/// it, and runs tools on the caller's thread.
class Dispatcher {
 public:
  /// Runs an action that the policy has let through. This is where it is recorded, for the journal
  /// and for undo.
  using Runner = std::function<std::string(const ToolCall&, const Action&, Context&)>;

  Dispatcher(const Registry& registry, Policy& policy, Secrets secrets = {}, Runner runner = {});

  /// Whatever goes wrong is an error result. Its content is valid UTF-8, within the limit.
  ToolResult dispatch(const ToolCall& call, const std::stop_token& stop,
                      std::size_t max_bytes = kMaxResultBytes) const;

  /// The same, between a `tool_call` and a `tool_result` event, with a notice for each repair.
  ToolResult dispatch(const ToolCall& call, const std::stop_token& stop, std::size_t max_bytes,
                      const EventSink& emit) const;

  const Registry& registry() const { return registry_; }

 private:
  Action prepare(const ToolCall& call) const;
  ToolResult fitted_result(const ToolCall& call, const std::stop_token& stop, std::size_t max_bytes,
                           const EventSink& emit) const;
  ToolResult attempt(const ToolCall& call, Context& context, const EventSink& emit) const;

  const Registry& registry_;
  Policy& policy_;
  Secrets secrets_;
  Runner runner_;
};

}  // namespace tenon
