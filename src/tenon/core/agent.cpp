#include "tenon/core/agent.hpp"

#include <fmt/format.h>

#include <utility>

#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr const char* kSummaryRequest =
    " No tool can be called now. Summarise what is done and what is left to do.";
constexpr const char* kLoopNote =
    "(You have repeated the same calls, with the same results. Repeating them will change nothing. "
    "Try a different way, or give the answer.)";

bool is_cut_off(const Reply& reply) { return reply.ending == Reply::Ending::truncated; }

std::unordered_set<std::string> call_ids_in(const std::vector<Entry>& history) {
  std::unordered_set<std::string> ids = {""};
  for (const Entry& entry : history) {
    for (const ToolCall* call : entry.message.all<ToolCall>()) ids.insert(call->id);
  }
  return ids;
}

}  // namespace

Agent::Agent(Provider& provider, const Dispatcher& dispatcher, AgentOptions options, EventSink emit)
    : provider_(provider),
      dispatcher_(dispatcher),
      options_(std::move(options)),
      emit_(emit ? std::move(emit) : [](const Event&) {}),
      call_ids_(call_ids_in(options_.history)),
      transcript_(std::move(options_.history), options_.journal),
      window_(provider, transcript_, options_.window, options_.preamble, options_.compaction) {
  window_.set_frame(
      {options_.system_prompt, {}, options_.role.tools, true, {}, options_.max_output_tokens});
}

void Agent::begin_task(const std::string& goal, std::vector<Entry> first_steps) {
  if (options_.journal != nullptr) options_.journal->begin_task(goal);
  add_text(Entry::Kind::prompt, goal);
  for (Entry& entry : first_steps) add(std::move(entry));
}

TaskState Agent::run(const std::string& prompt, const std::stop_token& stop,
                     std::vector<Entry> first_steps) {
  const std::string goal = make_valid_utf8(prompt);
  begin_task(goal, std::move(first_steps));
  TaskState task = work_on(goal, stop);
  if (options_.journal != nullptr) options_.journal->end_task(task);
  emit_(DoneEvent{task});
  return task;
}

TaskState Agent::work_on(const std::string& goal, const std::stop_token& stop, int sample) {
  Run run{{.goal = goal}, stop};
  TaskState& task = run.task;
  window_.set_sample(sample);
  try {
    work(run);
    require_journal();
  } catch (const Interrupted&) {
    task.status = TaskStatus::interrupted;
  } catch (const TaskEnded&) {
    task.status = TaskStatus::stopped;
  } catch (const Error& error) {
    task.error = error;
  } catch (const std::exception& error) {
    task.error = Error(ErrorKind::provider, error.what());
  }
  if (task.error) task.status = TaskStatus::failed;
  return task;
}

void Agent::work(Run& run) {
  while (run.task.steps_used < options_.max_steps) {
    const std::string said = options_.interjection ? options_.interjection() : "";
    if (!said.empty()) {
      add_text(Entry::Kind::interjection, make_valid_utf8(said));
      run.required_tools.clear();
    }
    emit_(StepEvent{run.task.steps_used + 1, options_.max_steps});
    const Reply reply = ask_model(run, true);
    ++run.task.steps_used;
    if (reply.message.all<ToolCall>().empty()) {
      if (accept_answer(reply, run)) return;
      continue;
    }
    run_calls(reply, run);
    throw_if_stopped(run.stop);
    if (is_stuck(run)) return stop_with_summary("Stopped: you keep repeating the same calls.", run);
  }
  emit_(warning(fmt::format("Stopped at the limit of {}. --max-steps raises it.",
                            count_of(static_cast<std::size_t>(options_.max_steps), "step"))));
  stop_with_summary("The step limit is reached.", run);
}

Reply Agent::ask_model(Run& run, bool may_call) {
  throw_if_stopped(run.stop);
  require_journal();
  Reply reply = window_.complete(may_call, std::exchange(run.required_tools, {}), run.task.usage,
                                 emit_, run.stop);
  if (reply.ending == Reply::Ending::refused) {
    throw Error(ErrorKind::refusal,
                std::string(trim("The model's service declined this task. Reword it, or choose "
                                 "another model. " +
                                 reply.message.text())));
  }
  auto& blocks = reply.message.blocks;
  if (!may_call) std::erase_if(blocks, [](auto& b) { return std::holds_alternative<ToolCall>(b); });
  make_ids_unique(reply.message);
  return reply;
}

void Agent::add_reply(const Reply& reply) {
  transcript_.append({reply.message, Entry::Kind::reply, reply.usage, is_cut_off(reply)});
}

bool Agent::accept_answer(const Reply& reply, Run& run) {
  std::optional<Objection> objection;
  try {
    objection = find_objection(reply, run);
  } catch (...) {
    add_reply(reply);
    throw;
  }
  add_reply(reply);
  if (objection) {
    emit_(objection->notice);
    if (!objection->note.empty()) add_text(Entry::Kind::note, std::move(objection->note));
    run.required_tools = std::move(objection->required_tools);
    return false;
  }
  run.task.answer = reply.message.text();
  run.task.status = is_cut_off(reply) ? TaskStatus::stopped : TaskStatus::done;
  if (is_cut_off(reply))
    emit_(warning(
        reply.has_lost_call
            ? "Stopped: the server could not read the model's calls. Try --calls guided."
            : "The answer was cut off at the model's output limit. --max-output-tokens sets it."));
  return true;
}

std::optional<Objection> Agent::find_objection(const Reply& reply, Run& run) {
  const Request request = window_.next_request();
  const std::string answer = reply.message.text();
  for (const StopCheck& check :
       is_cut_off(reply) ? options_.role.cut_off_checks : options_.role.stop_checks) {
    std::optional<Objection> objection =
        check({request, answer, run.objections[&check], run.stop, &reply});
    if (!objection) continue;
    ++run.objections[&check];
    return objection;
  }
  return std::nullopt;
}

void Agent::run_calls(const Reply& reply, Run& run) {
  add_reply(reply);
  run.objections.clear();
  std::vector<ToolCall> calls;
  for (const ToolCall* call : reply.message.all<ToolCall>())
    calls.emplace_back(*call).id.insert(0, id_prefix_);

  Caller caller{run.stop, emit_, result_limit(window_.tokens()), &options_.role.tools, parent_};
  caller.on_result = [&](const ToolCall& call, ToolResult result) {
    run.task.steps.push_back({call, result.outcome});
    run.loops.add(call, result);
    result.call_id.erase(0, id_prefix_.size());  // The model knows the call by its own id.
    transcript_.append({{Role::user, {std::move(result)}}, Entry::Kind::result});
  };
  if (options_.sub_agent_role)
    caller.delegate = [&](const Delegation& request) { return delegate(request, run); };
  caller.agent = name_;
  caller.is_cut_off = is_cut_off(reply);
  dispatcher_.dispatch_all(calls, caller);
}

/// Warns the model first, and returns true if it repeats itself even after that.
bool Agent::is_stuck(Run& run) {
  const LoopDetector::Verdict verdict = run.loops.judge();
  if (verdict == LoopDetector::Verdict::warn) {
    emit_(warning("The model keeps repeating the same calls. tenon has warned it."));
    add_text(Entry::Kind::note, kLoopNote);
  } else if (verdict == LoopDetector::Verdict::stop) {
    emit_(warning("Stopped: the model keeps repeating the same calls."));
  }
  return verdict == LoopDetector::Verdict::stop;
}

void Agent::stop_with_summary(const std::string& cause, Run& run) {
  run.task.status = TaskStatus::stopped;
  run.required_tools.clear();
  add_text(Entry::Kind::note, cause + kSummaryRequest);
  try {
    const Reply reply = ask_model(run, false);
    add_reply(reply);
    run.task.answer = reply.message.text();
  } catch (const Error& error) {
    emit_(warning(fmt::format("There is no summary. {}", error.what())));
  }
}

/// Some servers give calls no ids, or use the same ids again in each reply.
void Agent::make_ids_unique(Message& reply) {
  for (std::size_t i = 0; i < reply.blocks.size(); ++i) {
    auto* call = std::get_if<ToolCall>(&reply.blocks[i]);
    for (auto n = transcript_.last_number(); call != nullptr && !call_ids_.insert(call->id).second;
         ++n)
      call->id = fmt::format("call_{}_{}", n, i);
  }
}

void Agent::add_text(Entry::Kind kind, std::string text) {
  add({{Role::user, {Text{std::move(text)}}}, kind});
}

void Agent::add(Entry entry) {
  if (transcript_.entries().empty())
    transcript_.append({{Role::user, {Text{.text = options_.preamble, .is_boilerplate = true}}}});
  transcript_.append(std::move(entry));
}

void Agent::require_journal() const {
  const auto failure = options_.journal == nullptr ? std::nullopt : options_.journal->failure();
  if (failure) throw Error(*failure);
}

}  // namespace tenon
