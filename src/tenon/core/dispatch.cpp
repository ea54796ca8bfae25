#include "tenon/core/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

Json parse_arguments(const std::string& text) {
  if (is_blank(text)) return Json::object();
  try {
    Json arguments = parse_json(text);
    if (!arguments.is_object()) throw ToolError("The arguments must be one JSON object.");
    return arguments;
  } catch (const JsonError& error) {
    throw ToolError(fmt::format("The arguments are not valid JSON: {}.", error.what()));
  }
}

/// Keeps both ends, since tools put their verdict and their own notices last.
std::string cut_to(std::string text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  const std::string notice = fmt::format(
      "\n[Cut here: the whole result has {} bytes. Ask for a smaller part to see the rest.]\n",
      text.size());
  const std::size_t room = max_bytes - std::min(max_bytes, notice.size());
  return fmt::format("{}{}{}", head_bytes(text, room - room / 4), head_bytes(notice, max_bytes),
                     tail_bytes(text, room / 4));
}

}  // namespace

std::size_t result_limit(std::int64_t window_tokens) {
  constexpr std::size_t kBytesPerToken = 3;  // About right for both code and Chinese.
  return std::min(kMaxResultBytes, static_cast<std::size_t>(window_tokens) / 4 * kBytesPerToken);
}

Dispatcher::Dispatcher(const Registry& registry, Policy& policy, std::size_t max_result_bytes,
                       Secrets secrets)
    : registry_(registry),
      policy_(policy),
      max_result_bytes_(max_result_bytes),
      secrets_(std::move(secrets)) {}

ToolResult Dispatcher::dispatch(const ToolCall& call, const std::stop_token& stop) const {
  ToolResult result = attempt(call, stop);
  result.content = cut_to(secrets_.mask(make_valid_utf8(result.content)), max_result_bytes_);
  return result;
}

Action Dispatcher::prepare(const ToolCall& call) const {
  const Tool* tool = registry_.find(call.name);
  if (tool == nullptr) {
    throw ToolError(fmt::format("There is no tool named \"{}\". Call one of these: {}.",
                                abbreviate(call.name, 80), registry_.names()));
  }
  try {
    return tool->prepare(parse_arguments(call.arguments));
  } catch (const Refusal&) {
    throw;
  } catch (const ToolError& error) {
    throw ToolError(fmt::format("{} Call it again as {}.", error.what(), signature(tool->spec)));
  }
}

ToolResult Dispatcher::attempt(const ToolCall& call, const std::stop_token& stop) const {
  try {
    throw_if_stopped(stop);
    const Action action = prepare(call);
    policy_.authorise(call.name, action, stop);
    throw_if_stopped(stop);
    Context context{stop, max_result_bytes_,
                    [&](std::string_view path) { return policy_.may_show(call.name, path); }};
    return {call.id, action.run(context), Outcome::executed};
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
