#include "tenon/core/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/mend_arguments.hpp"
#include "tenon/core/nearest.hpp"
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
  const std::vector<std::string> repairs = mend_arguments(tool.spec.parameters, arguments);
  if (!arguments.is_object()) throw ToolError("The arguments must be one JSON object.");
  Action action = tool.prepare(arguments);
  action.repairs.insert(action.repairs.begin(), repairs.begin(), repairs.end());
  return action;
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

ToolResult Dispatcher::dispatch(const ToolCall& call, const std::stop_token& stop,
                                std::size_t max_bytes) const {
  return dispatch(call, stop, max_bytes, [](const Event&) {});
}

ToolResult Dispatcher::fitted_result(const ToolCall& call, const std::stop_token& stop,
                                     std::size_t max_bytes, const EventSink& emit) const {
  Context context{stop, max_bytes,
                  [&](std::string_view path) { return policy_.may_show(call.name, path); }};
  ToolResult result = attempt(call, context, emit);
  const std::string whole = secrets_.mask(make_valid_utf8(result.content));
  // Both ends stay, since tools put their verdict and their own notices last.
  result.content = keep_ends(
      whole, max_bytes,
      fmt::format(
          "\n[Cut here: the whole result has {} bytes. Ask for a smaller part to see the rest.]\n",
          whole.size()));
  return result;
}

ToolResult Dispatcher::dispatch(const ToolCall& call, const std::stop_token& stop,
                                std::size_t max_bytes, const EventSink& emit) const {
  emit(CallEvent{call});
  const auto start = std::chrono::steady_clock::now();
  ToolResult result = fitted_result(call, stop, max_bytes, emit);
  const auto time = std::chrono::steady_clock::now() - start;
  emit(ResultEvent{call.name, result, duration_cast<std::chrono::milliseconds>(time)});
  return result;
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

ToolResult Dispatcher::attempt(const ToolCall& call, Context& context,
                               const EventSink& emit) const {
  try {
    throw_if_stopped(context.stop);
    const Action action = prepare(call);
    for (const std::string& change : action.repairs) emit(repair(call.name + ": " + change));
    policy_.authorise(call.name, action, context.stop);
    throw_if_stopped(context.stop);
    return {call.id, runner_ ? runner_(call, action, context) : action.run(context),
            Outcome::executed};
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

}  // namespace tenon
