#include "tenon/core/execution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/aliases.hpp"
#include "tenon/core/linked_stop.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/schema_arguments.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Of an inner call's arguments and result, events and the journal keep only this much.
constexpr std::size_t kMaxShownInnerBytes = 10'000;

Json parse_arguments(const std::string& text) {
  try {
    return is_blank(text) ? Json::object() : parse_json(text);
  } catch (const JsonError& error) {
    throw tool_error("The arguments are not valid JSON: {}.", error.what());
  }
}

/// A tool declares its subject first: a path, a query, a command, or a list of words.
std::string default_title(const Json& schema, const Json& arguments) {
  for (const auto& property : member(schema, "properties").items()) {
    std::vector<std::string> words;
    for (const Json& word : member(arguments, property.key())) {
      if (word.is_string()) words.push_back(word);
    }
    if (!words.empty()) return join(words, " ");
  }
  return "";
}

bool has_effect(const Action& action, Effect::Kind kind) {
  return std::ranges::count(action.effects, kind, &Effect::kind) > 0;
}

bool may_change_files(const Action& action) {
  return !action.promises_no_writing &&
         (has_effect(action, Effect::Kind::write) || has_effect(action, Effect::Kind::command));
}

ActionKind default_kind(const Action& action) {
  if (has_effect(action, Effect::Kind::outside)) return ActionKind::other;
  if (has_effect(action, Effect::Kind::command) || has_effect(action, Effect::Kind::program))
    return ActionKind::command;
  if (has_effect(action, Effect::Kind::write)) return ActionKind::edit;
  return has_effect(action, Effect::Kind::read) ? ActionKind::read : ActionKind::other;
}

}  // namespace

Dispatcher::Execution::Execution(const Dispatcher& dispatcher, ToolCall request, Caller caller,
                                 Mailbox& mailbox)
    : dispatcher_(dispatcher),
      request_(std::move(request)),
      caller_(std::move(caller)),
      call_{request_.id, caller_.parent, request_.name},
      result_{request_.id, ""} {
  Context& context = call_.context;
  context.stop = caller_.stop;
  context.is_inner = caller_.depth > 0;
  context.max_result_bytes = context.is_inner ? kScriptResultRoom : caller_.max_result_bytes;
  context.is_for_model = !context.is_inner && !caller_.is_program;
  context.emit = [this](const Event& event) { emit_from_handler(event); };
  context.call_with_text = [this, &mailbox](auto& tool, auto& arguments, auto& also_stop) {
    return mailbox.ask([&] { return call_inner(tool, arguments, also_stop); });
  };
  context.call = [&context](const std::string& tool, const Json& arguments) {
    return context.call_with_text(tool, to_text(arguments), {});
  };
  call_.agent = caller_.agent;
  call_.change_arguments = [this](Json arguments) { change_arguments(std::move(arguments)); };
  if (!caller_.delegate) return;
  context.delegate_to = [this, &mailbox](const SubAgentJob& job) {
    return caller_.delegate(
        {call_.id, job, caller_.stop, caller_.emit, mailbox, caller_.side_by_side});
  };
  context.delegate = [&context](const std::string& job) { return context.delegate_to({job}); };
}

void Dispatcher::Execution::begin() {
  attempt([this] { prepare(); });
  announce();
  for (const std::string& change : call_.action.repairs)
    call_.context.emit(repair(call_.tool + ": " + change));
  for (const Interceptor& interceptor : dispatcher_.interceptors_) {
    if (result_.outcome != Outcome::executed) return;
    attempt([&] { after_.push_back(interceptor(call_)); });
  }
}

void Dispatcher::Execution::run_handler() {
  if (result_.outcome != Outcome::executed) return;
  const auto start = std::chrono::steady_clock::now();
  attempt([this] {
    throw_if_stopped(caller_.stop);
    result_.content = call_.action.run(call_.context);
  });
  time_ = std::chrono::steady_clock::now() - start;
}

ToolResult Dispatcher::Execution::finish() {
  detail::ResultDraft& draft = *call_.context.draft;
  result_.parts = std::move(draft.parts);
  result_.facts = draft.facts;
  result_.images = std::move(draft.images);
  for (; !after_.empty(); after_.pop_back()) {
    if (after_.back()) attempt([this] { after_.back()(result_); });
  }
  const Redactor& redactor = *dispatcher_.redactor_;
  ResultEvent event{call_.tool,
                    {},
                    duration_cast<std::chrono::milliseconds>(time_),
                    has_effect(call_.action, Effect::Kind::write),
                    call_.parent};
  const std::size_t limit =
      std::min(caller_.max_result_bytes, caller_.depth > 0 ? kMaxShownInnerBytes : SIZE_MAX);
  if (caller_.depth > 0) attempt([this] { require_script_size(result_.content); });
  const auto render = [&] {
    event.result = render_for_model(result_, draft.cut_notice, limit, redactor);
  };
  attempt(render);
  if (event.result.outcome != result_.outcome) render();  // The tool's CutNotice threw.

  if (dispatcher_.journal_ != nullptr && !call_.parent.empty())
    dispatcher_.journal_->add_nested(shown_request(), event.result, call_.parent,
                                     caller_.depth > 0);
  if (caller_.on_result) caller_.on_result(request_, event.result);
  caller_.emit(event);
  return caller_.depth > 0 ? render_for_script(std::move(result_), redactor) : event.result;
}

void Dispatcher::Execution::attempt(const std::function<void()>& step) {
  const auto end_as = [this](Outcome outcome, std::string content) {
    result_.outcome = outcome;
    result_.content = std::move(content);
  };
  try {
    step();
  } catch (const Interrupted& error) {
    end_as(Outcome::cancelled, fmt::format("Cancelled: {}", error.what()));
  } catch (const Refusal& error) {
    if (const auto* by_user = dynamic_cast<const UserRefusal*>(&error))
      call_.context.facts().user_words = by_user->words();
    end_as(Outcome::denied, fmt::format("Refused: {}", error.what()));
  } catch (const ToolError& error) {
    end_as(Outcome::failed, fmt::format("Error: {}", error.what()));
  } catch (const std::exception& error) {
    end_as(Outcome::failed,
           fmt::format("Error: {}\nCheck the arguments, or try another way.", error.what()));
  } catch (...) {
    end_as(Outcome::failed, "Error: The tool failed without a message. Try another way.");
  }
}

void Dispatcher::Execution::prepare() {
  if (caller_.is_cut_off) {
    call_.action.repairs = {"The reply was cut off, so the call is not run."};
    throw ToolError(
        "Your reply was cut off at the output limit, so this call was not run. Make it again, in "
        "smaller parts.");
  }
  throw_if_stopped(caller_.stop);
  const Tool& tool = find_tool();
  only_reads_ = tool.spec.only_reads;
  std::vector<std::string> repairs;
  if (call_.tool != tool.spec.name)
    repairs.push_back(fmt::format("It was called as \"{}\".", abbreviate(call_.tool, 80)));
  call_.tool = request_.name = tool.spec.name;
  call_.source = tool.source;
  try {
    prepare_action(tool, parse_arguments(request_.arguments), std::move(repairs));
  } catch (const Refusal&) {
    throw;
  } catch (const ToolError& error) {
    throw tool_error("{} Call it again as {}.", error.what(), signature(tool.spec));
  }
}

void Dispatcher::Execution::prepare_action(const Tool& tool, Json arguments,
                                           std::vector<std::string> repairs) {
  std::ranges::move(resolve_argument_aliases(tool, arguments), std::back_inserter(repairs));
  if (tool.adapt_arguments && arguments.is_object()) tool.adapt_arguments(arguments);
  std::ranges::move(repair_arguments(tool.spec.parameters, arguments), std::back_inserter(repairs));
  if (!arguments.is_object()) throw ToolError("The arguments must be one JSON object.");
  // Set first, so that a call which the tool rejects has a title too.
  call_.action.title = default_title(tool.spec.parameters, arguments);
  Action action = tool.prepare(arguments);
  action.repairs.insert(action.repairs.begin(), repairs.begin(), repairs.end());
  if (action.title.empty()) action.title = std::move(call_.action.title);
  if (action.kind == ActionKind::other) action.kind = default_kind(action);
  call_.action = std::move(action);
  call_.arguments = std::move(arguments);
  if (!caller_.may_write && may_change_files(call_.action))
    throw Refusal(fmt::format(
        "{} may write, and the tool that calls it has not declared the effect \"write\".",
        call_.tool));
}

void Dispatcher::Execution::change_arguments(Json arguments) {
  prepare_action(find_tool(), std::move(arguments), {});
  request_.arguments = to_text(call_.arguments);
}

const Tool& Dispatcher::Execution::find_tool() const {
  if (caller_.depth > kMaxDepth)
    throw tool_error("Calls inside calls can be at most {} levels deep.", kMaxDepth);
  const ToolSet& offered =
      caller_.tools != nullptr ? *caller_.tools : dispatcher_.registry_.specs();
  const Tool* tool = dispatcher_.registry_.resolve(call_.tool);
  if (tool != nullptr && std::ranges::count(offered, tool->spec.name, &ToolSpec::name) > 0)
    return *tool;
  const std::vector<std::string> names = names_of(offered);
  throw tool_error("There is no tool named \"{}\".{} Call one of these: {}.",
                   abbreviate(call_.tool, 80), did_you_mean(call_.tool, names), join(names, ", "));
}

/// It is masked before it is cut, or a part of a secret would show.
std::string Dispatcher::Execution::as_shown(const std::string& text) const {
  if (caller_.depth == 0 || text.size() <= kMaxShownInnerBytes) return text;
  return abbreviate(dispatcher_.redactor_->mask_arguments(text), kMaxShownInnerBytes);
}

ToolCall Dispatcher::Execution::shown_request() const {
  if (caller_.depth == 0) return request_;
  return {request_.id, abbreviate(request_.name, 200), as_shown(request_.arguments)};
}

void Dispatcher::Execution::announce() const {
  CallEvent event{shown_request(), call_.parent, call_.action.kind, as_shown(call_.action.title)};
  for (const Effect& effect : call_.action.effects) {
    if (effect.kind == Effect::Kind::read || effect.kind == Effect::Kind::write)
      event.paths.push_back(effect.target);
  }
  caller_.emit(event);
}

void Dispatcher::Execution::emit_from_handler(Event event) const {
  // Only the pipeline emits these two. Otherwise one call could get two results.
  if (std::holds_alternative<CallEvent>(event) || std::holds_alternative<ResultEvent>(event))
    return;
  if (auto* output = std::get_if<OutputEvent>(&event)) output->call_id = call_.id;
  if (auto* notice = std::get_if<NoticeEvent>(&event)) notice->call_id = call_.id;
  caller_.emit(event);
}

ToolResult Dispatcher::Execution::call_inner(const std::string& tool, const std::string& arguments,
                                             const std::stop_token& also_stop) {
  int& count = caller_.inner_calls != nullptr ? *caller_.inner_calls : all_inner_calls_;
  if (count == kMaxInnerCalls)
    return {"", fmt::format("Error: One call can make at most {} other calls.", kMaxInnerCalls),
            Outcome::failed};
  ++count;
  ToolSet tools = caller_.tools != nullptr ? *caller_.tools : dispatcher_.registry_.specs();
  // A program gets a refusal that names the cause. It may also call what reads from outside.
  if (only_reads_ && !call_.action.promises_no_writing)
    std::erase_if(tools, [](const ToolSpec& other) { return !other.only_reads; });
  const LinkedStop stop(caller_.stop, also_stop);
  Caller inner{stop.token(), caller_.emit, caller_.max_result_bytes,
               &tools,       call_.id,     caller_.depth + 1};
  inner.may_write = caller_.may_write && !call_.action.promises_no_writing;
  if (inner.may_write) inner.delegate = caller_.delegate;
  inner.agent = caller_.agent;
  inner.inner_calls = &count;
  ToolResult result = dispatcher_.dispatch(
      {fmt::format("{}/{}", call_.id, ++own_inner_calls_), tool, arguments}, inner);
  if (!result.facts.user_words.empty()) call_.context.facts().user_words = result.facts.user_words;
  return result;
}

}  // namespace tenon
