#include "tenon/core/agent.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr const char* kSummaryRequest =
    " No tool can be called now. Summarise what is done and what is left to do.";
constexpr const char* kEmptyReplyNote =
    "(Your reply was empty. Go on with the task: call a tool, or give the answer.)";
constexpr const char* kCycleNote =
    "(You have repeated the same calls, with the same results. Another round will change nothing. "
    "Try a different way, or give the answer.)";
constexpr const char* kCutOffResult =
    "Error: Your reply was cut off at the output limit, so this call was not run. Make it again, "
    "in smaller parts.";

/// Some servers give calls no ids, or the same one.
void give_ids(std::vector<Block>& blocks, std::size_t entry) {
  std::unordered_set<std::string> taken = {""};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    auto* call = std::get_if<ToolCall>(&blocks[i]);
    if (call != nullptr && !taken.insert(call->id).second) {
      call->id = fmt::format("call_{}_{}", entry, i);
    }
  }
}

}  // namespace

Agent::Agent(Provider& provider, const Dispatcher& dispatcher, AgentOptions options, EventSink emit)
    : provider_(provider),
      dispatcher_(dispatcher),
      options_(std::move(options)),
      emit_(emit ? std::move(emit) : [](const Event&) {}),
      transcript_(std::move(options_.history), options_.journal),
      window_(provider, transcript_, options_.window, options_.preamble) {
  choose_tools();
}

void Agent::choose_tools() {
  tools_ = dispatcher_.registry().specs();
  std::erase_if(tools_,
                [&](const ToolSpec& tool) { return tool.organises && !options_.organises; });
  window_.set_frame({options_.system_prompt, {}, tools_, true, {}, options_.max_output_tokens});
}

TaskState Agent::run(const std::string& prompt, const std::stop_token& stop) {
  TaskState task{.goal = make_valid_utf8(prompt)};
  choose_tools();  // The registry may change between tasks.
  Journal* journal = options_.journal;
  if (journal != nullptr) journal->begin_task(task.goal);
  try {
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
  LoopDetector cycles;
  bool was_empty = false;
  while (task.steps_used < options_.max_steps) {
    if (const std::string said = options_.interjection ? options_.interjection() : "";
        !said.empty()) {
      add_text(Entry::Kind::note, make_valid_utf8(said));
    }
    emit_(StepEvent{task.steps_used + 1, options_.max_steps});
    const Reply reply = ask_model(task, true, stop);
    ++task.steps_used;
    const bool cut_off = reply.ending == Reply::Ending::truncated;
    const auto calls = reply.message.all<ToolCall>();
    const bool is_empty = !cut_off && calls.empty() && is_blank(reply.message.text());
    if (std::exchange(was_empty, is_empty) && is_empty) {
      throw Error(ErrorKind::provider,
                  "The model's reply was empty twice. Try again, or use another model.");
    }
    if (is_empty) {
      nudge(repair("The model's reply was empty, so it is asked again."), kEmptyReplyNote);
    } else if (calls.empty()) {
      task.answer = reply.message.text();
      task.status = cut_off ? TaskStatus::stopped : TaskStatus::done;
      if (cut_off) emit_(warning("The answer was cut off at the model's output limit."));
      return;
    }
    run_calls(reply, cycles, task, stop);
    throw_if_stopped(stop);
    const LoopDetector::Verdict verdict = cycles.judge();
    if (verdict == LoopDetector::Verdict::warn) {
      nudge(warning("The model repeats calls whose results don't change, and is told so."),
            kCycleNote);
    } else if (verdict == LoopDetector::Verdict::stop) {
      emit_(warning("Stopped: the model went on repeating calls whose results don't change."));
      return summarise("The task is stopped, as it goes round in a circle.", task, stop);
    }
  }
  emit_(warning(fmt::format("Stopped at the limit of {}. --max-steps raises it.",
                            count_of(static_cast<std::size_t>(options_.max_steps), "step"))));
  summarise("The step limit is reached.", task, stop);
}

void Agent::nudge(const NoticeEvent& for_user, std::string for_model) {
  emit_(for_user);
  add_text(Entry::Kind::note, std::move(for_model));
}

void Agent::summarise(const std::string& cause, TaskState& task, const std::stop_token& stop) {
  task.status = TaskStatus::stopped;
  add_text(Entry::Kind::note, cause + kSummaryRequest);
  try {
    task.answer = ask_model(task, false, stop).message.text();
  } catch (const Error& error) {
    emit_(warning(fmt::format("There is no summary. {}", error.what())));
  }
}

Reply Agent::ask_model(TaskState& task, bool may_call, const std::stop_token& stop) {
  throw_if_stopped(stop);
  require_journal();
  Reply reply = window_.complete(may_call, task.usage, emit_, stop);
  if (reply.ending == Reply::Ending::refused) {
    throw Error(ErrorKind::refusal,
                std::string(trim("The model's service declined this task. Reword it, or choose "
                                 "another model. " +
                                 reply.message.text())));
  }
  auto& blocks = reply.message.blocks;
  if (!may_call) std::erase_if(blocks, [](auto& b) { return std::holds_alternative<ToolCall>(b); });
  give_ids(blocks, transcript_.entries().size());
  transcript_.append(
      {reply.message, Entry::Kind::reply, reply.usage, reply.ending == Reply::Ending::truncated});
  return reply;
}

bool Agent::compact(const std::stop_token& stop) { return window_.compact_now(emit_, stop); }

void Agent::run_calls(const Reply& reply, LoopDetector& cycles, TaskState& task,
                      const std::stop_token& stop) {
  const auto calls = reply.message.all<ToolCall>();
  auto next = calls.begin();
  Context context{stop, result_limit(window_.tokens())};
  // A result is in the journal before anyone is told of it.
  context.emit = [&](const Event& event) {
    if (const auto* ended = std::get_if<ResultEvent>(&event)) {
      transcript_.append({{Role::user, {ended->result}}, Entry::Kind::result});
      task.steps.push_back({**next, ended->result.outcome});
      cycles.add(**next++, ended->result);
    }
    emit_(event);
  };
  if (options_.organises) context.delegate = [&](auto& job) { return delegate(job, task, stop); };
  if (reply.ending != Reply::Ending::truncated) return dispatcher_.dispatch_all(calls, context);
  for (const ToolCall* call : calls) {
    context.emit(CallEvent{*call});
    context.emit(repair(call->name + ": The reply was cut off, so the call is not run."));
    context.emit(ResultEvent{call->name, {call->id, kCutOffResult, Outcome::failed}, {}});
  }
}

void Agent::add_text(Entry::Kind kind, std::string text) {
  add({{Role::user, {Text{std::move(text)}}}, kind});
}

void Agent::add(Entry entry) {
  if (transcript_.entries().empty()) transcript_.append({{Role::user, {Text{options_.preamble}}}});
  transcript_.append(std::move(entry));
}

void Agent::require_journal() const {
  const auto failure = options_.journal == nullptr ? std::nullopt : options_.journal->failure();
  if (failure) throw Error(*failure);
}

}  // namespace tenon
