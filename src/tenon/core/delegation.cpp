// A sub-agent shares its parent's model, dispatcher and step limit, so it cannot have more rights.
// It has its own transcript and its own set of tools.

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/agent.hpp"
#include "tenon/core/make_error.hpp"

namespace tenon {
namespace {

/// Passes on what a sub-agent does, but not its words, which are only for its parent.
EventSink sub_agent_events(const std::string& call_id, StepEvent start, const EventSink& emit) {
  return [&call_id, start, &emit](const Event& event) {
    std::visit(
        Overloaded{[&](const StepEvent& own) {
                     emit(StepEvent{start.step + own.step, start.max_steps});
                   },
                   [&](NoticeEvent notice) {
                     if (notice.call_id.empty()) notice.call_id = call_id;
                     emit(notice);
                   },
                   [&](const CallEvent&) { emit(event); }, [&](const ResultEvent&) { emit(event); },
                   [&](const OutputEvent&) { emit(event); }, [](const auto&) {}},
        event);
  };
}

}  // namespace

std::string Agent::delegate(const std::string& call_id, const std::string& job, Run& run) {
  TaskState& task = run.task;
  const int steps_left = options_.max_steps - task.steps_used - 1;  // One is for the parent.
  if (steps_left < 1) throw ToolError("No steps are left for a sub-agent.");
  Agent sub_agent(provider_, dispatcher_,
                  {.system_prompt = options_.system_prompt,
                   .preamble = options_.preamble,
                   .max_steps = steps_left,
                   .role = options_.sub_agent_role.value(),
                   .max_output_tokens = options_.max_output_tokens,
                   .window = window_.tokens()},
                  sub_agent_events(call_id, {task.steps_used, options_.max_steps}, emit_));
  // Entry numbers keep rising after a resume, so they make the prefix unique in the session.
  last_sub_agent_ = std::max(last_sub_agent_ + 1, transcript_.entries().back().number);
  sub_agent.id_prefix_ = fmt::format("sub{}/", last_sub_agent_);
  sub_agent.parent_ = call_id;

  const TaskState done = sub_agent.run(job, run.stop);
  task.steps_used += done.steps_used;
  task.usage += done.usage;
  task.steps.insert(task.steps.end(), done.steps.begin(), done.steps.end());
  if (done.status == TaskStatus::interrupted) throw Interrupted();
  if (done.error) throw tool_error("The sub-agent failed. {}", done.error->what());
  if (done.status == TaskStatus::stopped) {
    throw ToolError("The sub-agent was stopped before it had finished. It said:\n" + done.answer);
  }
  return done.answer;
}

}  // namespace tenon
