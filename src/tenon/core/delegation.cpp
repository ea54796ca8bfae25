// A sub-agent shares its parent's model, dispatcher and step limit, so it cannot have more rights.
// It has its own transcript and its own set of tools. Sub-agents that run side by side each wait
// for the model on a thread of their own, but their calls take turns on the parent's thread.

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/agent.hpp"
#include "tenon/core/mailbox.hpp"
#include "tenon/core/make_error.hpp"

namespace tenon {
namespace {

/// Passes on what a sub-agent does, but not its words, which are only for its parent.
EventSink sub_agent_events(const Delegation& request, std::function<void()> on_step) {
  return [&request, on_step = std::move(on_step)](const Event& event) {
    std::visit(Overloaded{[&](const StepEvent&) { request.agent_thread.post(on_step); },
                          [&](NoticeEvent notice) {
                            if (notice.call_id.empty()) notice.call_id = request.call_id;
                            request.emit(notice);
                          },
                          [&](const CallEvent&) { request.emit(event); },
                          [&](const ResultEvent&) { request.emit(event); },
                          [&](const OutputEvent&) { request.emit(event); }, [](const auto&) {}},
               event);
  };
}

}  // namespace

AgentOptions Agent::sub_agent_options(const Delegation& request, const Run& run) const {
  const SubAgentJob& job = request.job;
  const int steps_left = options_.max_steps - run.task.steps_used - 1;  // One is for the parent.
  const int share = steps_left / static_cast<int>(request.side_by_side);
  if (share < 1) throw ToolError("No steps are left for a sub-agent.");
  AgentOptions made{.system_prompt = options_.system_prompt,
                    .preamble = options_.preamble,
                    .max_steps = job.max_steps > 0 ? std::min(share, job.max_steps) : share,
                    .role = options_.sub_agent_role.value(),
                    .max_output_tokens = options_.max_output_tokens,
                    .window = window_.tokens()};
  if (!job.instructions.empty()) made.system_prompt += "\n\n" + job.instructions;
  if (job.may_use) std::erase_if(made.role.tools, std::not_fn(job.may_use));
  return made;
}

/// It may be on any thread. What belongs to this agent is used only on this agent's thread.
TaskState Agent::run_sub_agent(const Delegation& request, Provider& provider, Run& run) {
  Mailbox& agent_thread = request.agent_thread;
  const Dispatcher dispatcher = dispatcher_.through(agent_thread);
  int own_steps = 0;
  const auto count_step = [&] {
    ++own_steps;
    request.emit(StepEvent{run.task.steps_used + ++run.running_steps, options_.max_steps});
  };
  Agent sub_agent(provider, dispatcher,
                  agent_thread.ask([&] { return sub_agent_options(request, run); }),
                  sub_agent_events(request, count_step));
  sub_agent.parent_ = request.call_id;
  sub_agent.name_ = request.job.agent.empty() ? "general-purpose" : request.job.agent;
  sub_agent.id_prefix_ = agent_thread.ask([&] {
    // Entry numbers keep rising after a resume, so they make the prefix unique in the session.
    last_sub_agent_ = std::max(last_sub_agent_ + 1, transcript_.entries().back().number);
    return fmt::format("sub{}/", last_sub_agent_);
  });
  TaskState done = sub_agent.run(request.job.prompt, request.stop);
  agent_thread.ask([&] {
    run.running_steps -= own_steps;
    run.task.steps_used += done.steps_used;
    run.task.usage += done.usage;
    run.task.steps.insert(run.task.steps.end(), done.steps.begin(), done.steps.end());
  });
  return done;
}

std::string Agent::delegate(const Delegation& request, Run& run) {
  const std::unique_ptr<Provider> own = request.side_by_side > 1 && options_.another_provider
                                            ? request.agent_thread.ask(options_.another_provider)
                                            : nullptr;
  const TaskState done =
      own ? run_sub_agent(request, *own, run)
          : request.agent_thread.ask([&] { return run_sub_agent(request, provider_, run); });
  if (done.status == TaskStatus::interrupted) throw Interrupted();
  if (done.error) throw tool_error("The sub-agent failed. {}", done.error->what());
  if (done.status == TaskStatus::stopped) {
    throw ToolError("The sub-agent was stopped before it had finished. It said:\n" + done.answer);
  }
  return done.answer;
}

}  // namespace tenon
