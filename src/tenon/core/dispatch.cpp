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

Dispatcher Dispatcher::through(Mailbox& mailbox) const {
  Dispatcher copy = *this;
  copy.agent_thread_ = &mailbox;
  return copy;
}

void Dispatcher::dispatch_all(std::span<const ToolCall> calls, const Caller& caller) const {
  if (agent_thread_ == nullptr) return dispatch_groups(calls, caller);
  agent_thread_->ask([&] { dispatch_groups(calls, caller); });
}

Dispatcher::Overlap Dispatcher::overlap_of(const ToolCall& call) const {
  const Tool* tool = registry_.resolve(call.name);
  if (tool == nullptr) return Overlap::none;
  if (tool->spec.only_reads) return Overlap::readers;
  return tool->delegates_reading && tool->delegates_reading(json_or_null(call.arguments))
             ? Overlap::sub_agents
             : Overlap::none;
}

void Dispatcher::dispatch_groups(std::span<const ToolCall> calls, const Caller& caller) const {
  while (!calls.empty()) {
    const Overlap overlap = overlap_of(calls.front());
    std::size_t count = 1;
    while (overlap != Overlap::none && count < calls.size() && overlap_of(calls[count]) == overlap)
      ++count;
    if (count > 1) {
      run_in_parallel(calls.first(count), caller, overlap);
    } else {
      dispatch(calls.front(), caller);
    }
    calls = calls.subspan(count);
  }
}

void Dispatcher::run_in_parallel(std::span<const ToolCall> calls, const Caller& caller,
                                 Overlap overlap) const {
  Mailbox mailbox;
  EventSequencer sequencer(calls.size(), caller.emit);
  std::deque<Execution> executions;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Caller sequenced = caller;
    sequenced.side_by_side = std::min(kMaxAtOnce, calls.size());
    sequenced.emit = [&, i](const Event& event) {
      mailbox.post([&, i, event] {
        overlap == Overlap::readers ? sequencer.add(i, event) : caller.emit(event);
      });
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
