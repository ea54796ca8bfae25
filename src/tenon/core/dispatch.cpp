#include "tenon/core/dispatch.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "tenon/core/execution.hpp"

namespace tenon {
namespace {

/// Keeps the events of parallel calls apart. Those of the current call pass at once; those of a
/// later call wait for its turn. Used on the agent's thread.
class EventSequencer {
 public:
  EventSequencer(std::size_t calls, const EventSink& emit) : waiting_(calls), emit_(emit) {}

  void add(std::size_t call, const Event& event) {
    if (call == current_) return emit_(event);
    std::vector<Event>& events = waiting_[call];
    const auto is_output = [](const Event& one) {
      return std::holds_alternative<OutputEvent>(one);
    };
    // Each output event replaces the one before it.
    if (is_output(event) && !events.empty() && is_output(events.back())) events.pop_back();
    events.push_back(event);
  }

  void turn_to(std::size_t call) {
    current_ = call;
    for (const Event& event : waiting_[call]) emit_(event);
  }

 private:
  std::size_t current_ = 0;
  std::vector<std::vector<Event>> waiting_;
  const EventSink& emit_;
};

}  // namespace

Dispatcher::Dispatcher(const Registry& registry, std::vector<Interceptor> interceptors,
                       std::shared_ptr<const Redactor> redactor, Journal* journal)
    : registry_(registry),
      interceptors_(std::move(interceptors)),
      redactor_(std::move(redactor)),
      journal_(journal) {}

ToolResult Dispatcher::dispatch(const ToolCall& call, const Caller& caller) const {
  Mailbox mailbox;
  Execution execution(*this, call, caller, mailbox);
  execution.begin();
  execution.run_handler();
  return execution.finish();
}

void Dispatcher::dispatch_all(std::span<const ToolCall> calls, const Caller& caller) const {
  const auto only_reads = [this](const ToolCall& call) {
    const Tool* tool = registry_.resolve(call.name);
    return tool != nullptr && tool->spec.only_reads;
  };
  while (!calls.empty()) {
    const std::span readers(calls.begin(), std::ranges::find_if_not(calls, only_reads));
    if (readers.size() > 1) {
      run_in_parallel(readers, caller);
    } else {
      dispatch(calls.front(), caller);
    }
    calls = calls.subspan(std::max<std::size_t>(readers.size(), 1));
  }
}

void Dispatcher::run_in_parallel(std::span<const ToolCall> calls, const Caller& caller) const {
  Mailbox mailbox;
  EventSequencer sequencer(calls.size(), caller.emit);
  std::deque<Execution> executions;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Caller sequenced = caller;
    sequenced.emit = [&, i](const Event& event) {
      mailbox.post([&, i, event] { sequencer.add(i, event); });
    };
    executions.emplace_back(*this, calls[i], std::move(sequenced), mailbox).begin();
  }

  std::vector<bool> has_ended(calls.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < calls.size(); i = next++) {
      executions[i].run_handler();
      mailbox.post([&, i] { has_ended[i] = true; });
    }
  };
  std::vector<std::jthread> workers;
  try {
    while (workers.size() < std::min(kMaxAtOnce, calls.size())) workers.emplace_back(work);
  } catch (const std::system_error&) {  // The limit of threads is reached.
    if (workers.empty()) work();
  }

  for (std::size_t i = 0; i < calls.size(); ++i) {
    sequencer.turn_to(i);
    while (!has_ended[i]) mailbox.run_next();
    executions[i].finish();
  }
}

}  // namespace tenon
