#include "tenon/core/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "tenon/core/error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/repair_arguments.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

Json parse_arguments(const std::string& text) {
  try {
    return is_blank(text) ? Json::object() : parse_json(text);
  } catch (const JsonError& error) {
    throw ToolError(fmt::format("The arguments are not valid JSON: {}.", error.what()));
  }
}

Action prepare_mended(const Tool& tool, const std::string& text) {
  Json arguments = parse_arguments(text);
  const std::vector<std::string> repairs = repair_arguments(tool.spec.parameters, arguments);
  if (!arguments.is_object()) throw ToolError("The arguments must be one JSON object.");
  Action action = tool.prepare(arguments);
  action.repairs.insert(action.repairs.begin(), repairs.begin(), repairs.end());
  return action;
}

ToolResult result_of(const ToolCall& call, const std::function<std::string()>& work) {
  try {
    return {call.id, work(), Outcome::executed};
  } catch (const Interrupted& error) {
    return {call.id, fmt::format("Cancelled: {}", error.what()), Outcome::cancelled};
  } catch (const Refusal& error) {
    return {call.id, fmt::format("Refused: {}", error.what()), Outcome::denied};
  } catch (const ToolError& error) {
    return {call.id, fmt::format("Error: {}", error.what()), Outcome::failed};
  } catch (const std::exception& error) {
    return {call.id,
            fmt::format("Error: {}\nCheck the arguments, or try another way.", error.what()),
            Outcome::failed};
  } catch (...) {
    return {call.id, "Error: The tool failed without a message. Try another way.", Outcome::failed};
  }
}

/// Both ends stay, since tools put their verdict and their own notices last.
std::string fitted(const std::string& whole, std::size_t max_bytes) {
  return keep_ends(
      whole, max_bytes,
      fmt::format(
          "\n[Cut here: the whole result has {} bytes. Ask for a smaller part to see the rest.]\n",
          whole.size()));
}

/// Masked before it is cut, or the part of a secret on one side of the cut would show.
OutputEvent shown_output(OutputEvent event, const Secrets& secrets) {
  return {std::string(tail_bytes(secrets.mask_settled(event.text), OutputEvent::kMaxBytes))};
}

}  // namespace

std::size_t result_limit(std::int64_t window_tokens) {
  constexpr std::size_t kBytesPerToken = 3;  // About right for both code and Chinese.
  return std::min(kMaxResultBytes, static_cast<std::size_t>(window_tokens) / 4 * kBytesPerToken);
}

Dispatcher::Dispatcher(const Registry& registry, Policy& policy, Secrets secrets, Runner runner)
    : registry_(registry),
      policy_(policy),
      secrets_(std::move(secrets)),
      runner_(std::move(runner)) {}

/// A call that has been checked.
struct Dispatcher::Job {
  const ToolCall* call;
  Action action = {};
  std::exception_ptr obstacle = {};  ///< Why it may not run.
};

ToolResult Dispatcher::dispatch(const ToolCall& call, const Context& shared) const {
  shared.emit(CallEvent{call});
  const ResultEvent ended = run(admit(call, shared), shared);
  shared.emit(ended);
  return ended.result;
}

void Dispatcher::dispatch_all(std::span<const ToolCall* const> calls, const Context& shared) const {
  while (!calls.empty()) {
    std::size_t count = 0;
    while (count < calls.size() && may_overlap(*calls[count])) ++count;
    if (count > 1) {
      run_together(calls.first(count), shared);
    } else {
      dispatch(*calls.front(), shared);
    }
    calls = calls.subspan(std::max<std::size_t>(count, 1));
  }
}

bool Dispatcher::may_overlap(const ToolCall& call) const {
  const Tool* tool = registry_.find(call.name);
  return tool != nullptr && tool->spec.only_reads;
}

void Dispatcher::run_together(std::span<const ToolCall* const> calls, const Context& shared) const {
  std::vector<Job> jobs;
  jobs.reserve(calls.size());
  for (const ToolCall* call : calls) jobs.push_back(admit(*call, shared));
  Context quiet = shared;
  quiet.emit = [](const Event&) {};
  std::vector<std::promise<ResultEvent>> ends(jobs.size());
  std::vector<std::future<ResultEvent>> results;
  results.reserve(ends.size());
  for (auto& end : ends) results.push_back(end.get_future());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < jobs.size(); i = next++)
      ends[i].set_value(run(jobs[i], quiet));
  };
  std::vector<std::jthread> workers;
  try {
    while (workers.size() < std::min(kMaxAtOnce, jobs.size())) workers.emplace_back(work);
  } catch (const std::system_error&) {  // At a limit of threads.
    work();
  }
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    shared.emit(CallEvent{*jobs[i].call});
    shared.emit(results[i].get());
  }
}

Dispatcher::Job Dispatcher::admit(const ToolCall& call, const Context& shared) const {
  Job job{&call};
  try {
    throw_if_stopped(shared.stop);
    job.action = prepare(call);
    for (const std::string& change : job.action.repairs)
      shared.emit(repair(call.name + ": " + change));
    policy_.authorise(call.name, job.action, shared.stop);
  } catch (...) {
    job.obstacle = std::current_exception();
  }
  return job;
}

ResultEvent Dispatcher::run(const Job& job, Context context) const {
  const ToolCall& call = *job.call;
  context.may_show = [&](std::string_view path) { return policy_.may_show(call.name, path); };
  context.emit = [this, emit = std::move(context.emit)](const Event& event) {
    if (const auto* output = std::get_if<OutputEvent>(&event))
      return emit(shown_output(*output, secrets_));
    // Only the dispatcher speaks for a call, or one could get two results.
    if (!std::holds_alternative<CallEvent>(event) && !std::holds_alternative<ResultEvent>(event))
      emit(event);
  };
  const auto start = std::chrono::steady_clock::now();
  ToolResult result = result_of(call, [&] {
    if (job.obstacle) std::rethrow_exception(job.obstacle);
    throw_if_stopped(context.stop);
    return runner_ ? runner_(call, job.action, context) : job.action.run(context);
  });
  result.content = fitted(secrets_.mask(make_valid_utf8(result.content)), context.max_result_bytes);
  const auto time = std::chrono::steady_clock::now() - start;
  const bool writes =
      std::ranges::count(job.action.effects, Effect::Kind::write, &Effect::kind) > 0;
  return {call.name, std::move(result), duration_cast<std::chrono::milliseconds>(time), writes};
}

Action Dispatcher::prepare(const ToolCall& call) const {
  const Tool* tool = registry_.find(call.name);
  if (tool == nullptr) {
    throw ToolError(fmt::format("There is no tool named \"{}\".{} Call one of these: {}.",
                                abbreviate(call.name, 80),
                                did_you_mean(call.name, registry_.name_list()), registry_.names()));
  }
  try {
    return prepare_mended(*tool, call.arguments);
  } catch (const Refusal&) {
    throw;
  } catch (const ToolError& error) {
    throw ToolError(fmt::format("{} Call it again as {}.", error.what(), signature(tool->spec)));
  }
}

}  // namespace tenon
