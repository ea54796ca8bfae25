// Sub-agents. One shares its parent's model, dispatcher and step limit, and so can't have more
// rights; it has a transcript of its own.
#include <fmt/format.h>

#include "tenon/core/agent.hpp"

namespace tenon {
namespace {

/// Passes on what a sub-agent does, but not its words, which are for its parent.
class DelegateEvents {
 public:
  DelegateEvents(std::string prefix, StepEvent start, Journal* journal, const EventSink& emit)
      : prefix_(std::move(prefix)), start_(start), journal_(journal), emit_(emit) {}

  void operator()(const Event& event) {
    std::visit([this](const auto& typed) { on(typed); }, event);
  }

 private:
  void on(const StepEvent& event) { emit_(StepEvent{start_.step + event.step, start_.max_steps}); }

  void on(const CallEvent& event) {
    call_ = event.call;
    call_.id.insert(0, prefix_);
    emit_(CallEvent{call_});
  }

  void on(ResultEvent event) {
    event.result.call_id = call_.id;
    if (journal_ != nullptr) journal_->add_delegated(call_, event.result);
    emit_(event);
  }

  void on(const NoticeEvent& event) { emit_(event); }
  void on(const OutputEvent& event) { emit_(event); }
  void on(const auto& /*other*/) {}

  std::string prefix_;
  StepEvent start_;
  Journal* journal_;
  const EventSink& emit_;
  ToolCall call_;
};

}  // namespace

std::string Agent::delegate(const std::string& job, TaskState& task, const std::stop_token& stop) {
  const int steps_left = options_.max_steps - task.steps_used - 1;  // One is for the parent.
  if (steps_left < 1) throw ToolError("No steps are left for a sub-agent.");
  Agent helper(provider_, dispatcher_,
               {.system_prompt = options_.system_prompt,
                .preamble = options_.preamble,
                .max_steps = steps_left,
                .max_output_tokens = options_.max_output_tokens,
                .window = window_.tokens(),
                .organises = false},
               DelegateEvents(fmt::format("sub{}/", transcript_.entries().size()),
                              {task.steps_used, options_.max_steps}, options_.journal, emit_));
  const TaskState done = helper.run(job, stop);
  task.steps_used += done.steps_used;
  task.usage += done.usage;
  task.steps.insert(task.steps.end(), done.steps.begin(), done.steps.end());
  if (done.status == TaskStatus::interrupted) throw Interrupted();
  if (done.error) throw ToolError(fmt::format("The sub-agent failed. {}", done.error->what()));
  if (done.status == TaskStatus::stopped) {
    throw ToolError("The sub-agent was stopped before it had finished. It said:\n" + done.answer);
  }
  return done.answer;
}

}  // namespace tenon
