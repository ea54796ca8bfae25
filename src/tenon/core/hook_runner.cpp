#include "tenon/core/hook_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using Decision = HookOutput::Decision;

constexpr std::array kHookEventNames = {"SessionStart", "UserPromptSubmit",   "PreToolUse",
                                        "PostToolUse",  "PostToolUseFailure", "Stop",
                                        "Notification", "PreCompact",         "SessionEnd"};

class EndableProvider final : public Provider {
 public:
  EndableProvider(std::shared_ptr<Provider> inner, const std::atomic<bool>& has_ended)
      : inner_(std::move(inner)), has_ended_(has_ended) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override {
    if (has_ended_) throw TaskEnded("A hook has ended the task.");
    return inner_->complete(request, emit, stop);
  }

 private:
  std::shared_ptr<Provider> inner_;
  const std::atomic<bool>& has_ended_;
};

std::string within_hook_limit(std::string_view text) {
  std::string_view rest = text = trim(text);
  for (std::size_t count = 0; count < HookRunner::kMaxTextCharacters && !rest.empty(); ++count)
    rest.remove_prefix(first_character(rest).size);
  return abbreviate(text, text.size() - rest.size());
}

void add_line(std::string& lines, const std::string& line) {
  if (!line.empty()) lines += (lines.empty() ? "" : "\n") + line;
}

void merge_into(HookOutput& all, HookOutput one) {
  if (one.decision > all.decision) all.reason.clear();
  if (one.decision >= all.decision) add_line(all.reason, one.reason);
  all.decision = std::max(all.decision, one.decision);
  if (one.result) all.result = std::move(one.result);
  add_line(all.context, one.context);
  all.ends_task = all.ends_task || one.ends_task;
}

HookInput input_about(const Call& call, HookEvent event) {
  return {.event = event,
          .stop = call.context.stop,
          .tool = call.tool,
          .tool_source = call.source,
          .arguments = call.arguments,
          .effects = call.action.effects,
          .call_id = call.id,
          .parent = call.parent,
          .agent = call.agent,
          .is_inner = call.context.is_inner};
}

/// The parts that describe the old text go with it.
void replace_text(const Call& call, ToolResult& result, std::string text) {
  result.facts.replaced = result.content != text;
  result.content = std::move(text);
  std::erase_if(result.parts, [](const ResultPart& part) {
    return part.kind == ResultPart::Kind::text || part.kind == ResultPart::Kind::json ||
           part.kind == ResultPart::Kind::diff;
  });
  result.facts.empty = false;
  call.context.when_cut({});
}

}  // namespace

std::string_view name_of(HookEvent event) {
  return kHookEventNames.at(static_cast<std::size_t>(event));
}

std::vector<std::string> hook_event_names() {
  return {kHookEventNames.begin(), kHookEventNames.end()};
}

bool HookRunner::has(HookEvent event) const {
  return std::ranges::count(hooks_, event, &Hook::event) > 0;
}

void HookRunner::begin_task() {
  has_ended_task_ = false;
  continuations_ = 0;
}

void HookRunner::warn(const HookInput& input, const std::string& message) const {
  emit_(NoticeEvent{NoticeEvent::Kind::warning, message, input.call_id});
}

HookOutput HookRunner::run_one(const Hook& hook, const HookInput& input) {
  const std::string name = fmt::format("The {} hook {}", name_of(hook.event), hook.name);
  HookOutput output;
  try {
    output = hook.run(input);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    warn(input, fmt::format("{} failed, so it has no effect. {}", name,
                            abbreviate(trim(error.what()), 2000)));
  }
  for (std::string* text : {&output.reason, &output.context, &output.message})
    *text = within_hook_limit(redactor_->mask(make_valid_utf8(*text)));
  if (output.decision == Decision::block && output.reason.empty())
    output.reason = name + " gave no reason.";
  if (output.ends_task) {
    has_ended_task_ = true;
    warn(input, std::string(trim(fmt::format("{} has ended the task. {}", name, output.message))));
  } else if (!output.message.empty()) {
    warn(input, fmt::format("{} says: {}", name, output.message));
  }
  return output;
}

HookOutput HookRunner::run(
    HookInput input, const std::function<void(const Hook&, Json, HookInput&)>& change_arguments) {
  // Most calls match no hook, and masking a large result takes time.
  std::optional<std::string> unmasked_text = std::exchange(input.text, {});
  Json unmasked_arguments = std::exchange(input.arguments, {});
  HookOutput all;
  for (const Hook& hook : hooks_) {
    if (hook.event != input.event || (hook.applies && !hook.applies(input))) continue;
    if (unmasked_text)
      input.text = redactor_->mask(make_valid_utf8(*std::exchange(unmasked_text, {})));
    if (!unmasked_arguments.is_null())
      input.arguments = redactor_->mask_json(std::exchange(unmasked_arguments, {}));
    for (Effect& effect : input.effects) effect.target = redactor_->mask(std::move(effect.target));
    HookOutput one = run_one(hook, input);
    if (one.result) unmasked_text = one.result;
    if (one.arguments && change_arguments && *one.arguments != input.arguments) {
      change_arguments(hook, std::move(*one.arguments), input);
      unmasked_arguments = input.arguments;
    }
    merge_into(all, std::move(one));
  }
  return all;
}

void HookRunner::hold_for_model(const Call& call, const std::string& text) {
  constexpr std::size_t kMaxNotes = 20;  // A script may make thousands of calls.
  if (text.empty()) return;
  std::vector<std::string>& notes = notes_[readers_.at(call.id)];
  if (notes.size() < kMaxNotes && std::ranges::count(notes, text) == 0) notes.push_back(text);
}

void HookRunner::before_call(Call& call) {
  const auto change = [&](const Hook& hook, Json arguments, HookInput& input) {
    try {
      call.change_arguments(std::move(arguments));
    } catch (const Refusal&) {
      throw;
    } catch (const ToolError& error) {
      throw tool_error("The hook {} changed the arguments, and they are not valid. {}", hook.name,
                       error.what());
    }
    input = input_about(call, input.event);
    const std::string shown = abbreviate(redactor_->mask_arguments(to_text(call.arguments)), 500);
    emit_(NoticeEvent{
        NoticeEvent::Kind::repair,
        fmt::format("The hook {} changed the arguments of {} to {}", hook.name, call.tool, shown),
        call.id});
  };
  const HookOutput output = has_ended_task_ || !has(HookEvent::pre_tool_use)
                                ? HookOutput()
                                : run(input_about(call, HookEvent::pre_tool_use), change);
  if (output.decision == Decision::block)
    throw Refusal(std::string(
        trim(fmt::format("A hook refused this call. {}\n{}", output.reason, output.context))));
  if (has_ended_task_) throw Refusal("A hook has ended the task, so this call was not run.");
  if (output.decision == Decision::allow) call.approval = Call::Approval::given;
  if (output.decision == Decision::ask) call.approval = Call::Approval::required;
  call.approval_reason = output.reason;
  hold_for_model(call, output.context);
}

void HookRunner::after_call(const Call& call, ToolResult& result) {
  const HookEvent event = result.outcome == Outcome::executed ? HookEvent::post_tool_use
                                                              : HookEvent::post_tool_use_failure;
  if (!has(event) || (result.outcome != Outcome::executed && result.outcome != Outcome::failed))
    return;
  HookInput input = input_about(call, event);
  input.text = result.content;
  HookOutput output;
  try {
    output = run(std::move(input));
  } catch (const Interrupted&) {
    // The call has run, but a hook that should filter its result has not.
    output.result = "(The call ran. Its result is left out, because its hooks were interrupted.)";
  }
  if (output.result) replace_text(call, result, std::move(*output.result));
  if (output.decision == Decision::block) hold_for_model(call, output.reason);
  hold_for_model(call, output.context);
}

Interceptor HookRunner::interceptor() {
  return [this](Call& call) -> AfterCall {
    if (hooks_.empty()) return {};
    const auto outer = call.context.is_inner ? readers_.find(call.parent) : readers_.end();
    readers_[call.id] = outer == readers_.end() ? call.id : outer->second;
    try {
      before_call(call);
    } catch (...) {
      readers_.erase(call.id);
      throw;
    }
    return [this, &call](ToolResult& result) {
      after_call(call, result);
      readers_.erase(call.id);
      if (const auto notes = notes_.extract(call.id))
        result.parts.push_back({ResultPart::Kind::notice,
                                fmt::format("\n[From a hook:\n{}\n]", join(notes.mapped(), "\n"))});
    };
  };
}

StopCheck HookRunner::stop_check() {
  return [this](const ProposedStop& proposed) -> std::optional<Objection> {
    const HookInput input{.event = HookEvent::stop,
                          .stop = proposed.stop,
                          .text = proposed.answer,
                          .has_continued = continuations_ > 0};
    HookOutput output = run(input);
    if (output.ends_task || (output.decision != Decision::block && output.context.empty()))
      return std::nullopt;
    if (output.decision != Decision::block) output.reason.clear();
    add_line(output.reason, output.context);
    if (continuations_++ >= kMaxContinuations) {
      warn(input, fmt::format("Stop hooks have continued this task {} times, which is the limit. "
                              "They still say: {}",
                              kMaxContinuations, abbreviate(output.reason, 500)));
      return std::nullopt;
    }
    return Objection{warning("A Stop hook keeps the task going: " + abbreviate(output.reason, 500)),
                     fmt::format("(A hook of the user's says that the task is not finished:)\n{}",
                                 output.reason)};
  };
}

CompactionWatcher HookRunner::compaction_watcher() {
  const auto allows = [this](bool is_manual, const std::stop_token& stop) {
    const HookInput input{
        .event = HookEvent::pre_compact, .stop = stop, .cause = is_manual ? "manual" : "auto"};
    const HookOutput output = run(input);
    if (output.decision == Decision::block)
      warn(input, "A PreCompact hook stopped the compaction. " + output.reason);
    return output.decision != Decision::block && !output.ends_task;
  };
  const auto reminder = [this](const std::stop_token& stop) {
    return run({.event = HookEvent::session_start, .stop = stop, .cause = "compact"}).context;
  };
  return {allows, reminder};
}

std::unique_ptr<Provider> HookRunner::until_ended(std::shared_ptr<Provider> provider) const {
  return std::make_unique<EndableProvider>(std::move(provider), has_ended_task_);
}

}  // namespace tenon
