#include "tenon/core/agent.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr const char* kSummaryRequest =
    "The step limit is reached, and no tool can be called now. Summarise what is done and what is "
    "left to do.";
constexpr const char* kCutOffResult =
    "Error: Your reply was cut off at the output limit, so this call was not run. Make it again, "
    "in smaller parts.";

}  // namespace

Agent::Agent(Provider& provider, const Dispatcher& dispatcher, AgentOptions options, EventSink emit)
    : dispatcher_(dispatcher),
      options_(std::move(options)),
      emit_(emit ? std::move(emit) : [](const Event&) {}),
      transcript_(std::move(options_.history), options_.journal),
      window_(provider, transcript_, options_.window, options_.preamble) {}

TaskState Agent::run(const std::string& prompt, const std::stop_token& stop) {
  TaskState task{.goal = make_valid_utf8(prompt)};
  Journal* journal = options_.journal;
  if (journal != nullptr) journal->begin_task(task.goal);
  try {
    if (transcript_.entries().empty()) add_text(Entry::Kind::note, options_.preamble);
    add_text(Entry::Kind::prompt, task.goal);
    work(task, stop);
    require_journal();
  } catch (const Interrupted&) {
    task.status = TaskStatus::interrupted;
  } catch (const Error& error) {
    task.error = error;
  } catch (const std::exception& error) {
    task.error = Error(ErrorKind::provider, error.what());
  }
  if (task.error) task.status = TaskStatus::failed;
  if (journal != nullptr) journal->end_task(task);
  emit_(DoneEvent{task});
  return task;
}

void Agent::work(TaskState& task, const std::stop_token& stop) {
  while (task.steps_used < options_.max_steps) {
    emit_(StepEvent{task.steps_used + 1, options_.max_steps});
    const Reply reply = ask_model(task, true, stop);
    ++task.steps_used;
    const bool cut_off = reply.ending == Reply::Ending::truncated;
    const auto calls = reply.message.all<ToolCall>();
    if (calls.empty()) {
      task.answer = reply.message.text();
      task.status = cut_off ? TaskStatus::stopped : TaskStatus::done;
      if (cut_off) emit_(warning("The answer was cut off at the model's output limit."));
      return;
    }
    for (const ToolCall* call : calls) run_call(*call, cut_off, task, stop);
    throw_if_stopped(stop);
  }
  summarise(task, stop);
}

void Agent::summarise(TaskState& task, const std::stop_token& stop) {
  task.status = TaskStatus::stopped;
  emit_(warning(fmt::format("Stopped at the limit of {}. --max-steps raises it.",
                            count_of(static_cast<std::size_t>(options_.max_steps), "step"))));
  add_text(Entry::Kind::note, kSummaryRequest);
  try {
    task.answer = ask_model(task, false, stop).message.text();
  } catch (const Error& error) {
    emit_(warning(fmt::format("There is no summary. {}", error.what())));
  }
}

Reply Agent::ask_model(TaskState& task, bool may_call, const std::stop_token& stop) {
  throw_if_stopped(stop);
  require_journal();
  Reply reply = window_.complete({options_.system_prompt,
                                  {},
                                  dispatcher_.registry().specs(),
                                  may_call,
                                  {},
                                  options_.max_output_tokens},
                                 task.usage, emit_, stop);
  if (reply.ending == Reply::Ending::refused) {
    throw Error(ErrorKind::refusal,
                std::string(trim("The model's service declined this task. Reword it, or choose "
                                 "another model. " +
                                 reply.message.text())));
  }
  auto& blocks = reply.message.blocks;
  if (!may_call) std::erase_if(blocks, [](auto& b) { return std::holds_alternative<ToolCall>(b); });
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    auto* call = std::get_if<ToolCall>(&blocks[i]);
    if (call != nullptr && call->id.empty()) {
      call->id = fmt::format("call_{}_{}", transcript_.entries().size(), i);
    }
  }
  transcript_.append(
      {reply.message, Entry::Kind::reply, reply.usage, reply.ending == Reply::Ending::truncated});
  return reply;
}

void Agent::run_call(const ToolCall& call, bool cut_off, TaskState& task,
                     const std::stop_token& stop) {
  // A result is in the journal before anyone is told of it.
  const EventSink record = [&](const Event& event) {
    if (const auto* ended = std::get_if<ResultEvent>(&event)) {
      transcript_.append({{Role::user, {ended->result}}, Entry::Kind::result});
      task.steps.push_back({call, ended->result.outcome});
    }
    emit_(event);
  };
  if (cut_off) {
    record(CallEvent{call});
    record(ResultEvent{call.name, {call.id, kCutOffResult, Outcome::failed}, {}});
  } else {
    dispatcher_.dispatch(call, stop, result_limit(window_.tokens()), record);
  }
}

void Agent::add_text(Entry::Kind kind, std::string text) {
  transcript_.append({{Role::user, {Text{std::move(text)}}}, kind});
}

void Agent::require_journal() const {
  const auto failure = options_.journal == nullptr ? std::nullopt : options_.journal->failure();
  if (failure) throw Error(*failure);
}

}  // namespace tenon
