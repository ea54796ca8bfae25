#include "tenon/providers/guided/offer.hpp"

#include <algorithm>

namespace tenon {
namespace {

struct PastStep {
  const ToolCall* call;
  const ToolResult* result;

  bool has_failed() const { return result->outcome == Outcome::failed; }
  bool is_setback() const { return has_failed() || result->facts.empty; }
};

/// Since the user last spoke, in order.
std::vector<PastStep> steps_of_task(const Messages& messages) {
  std::vector<PastStep> steps;
  for (std::size_t end = messages.size(); end >= 2; end -= 2) {
    const auto calls = messages[end - 2].all<ToolCall>();
    const auto results = messages[end - 1].all<ToolResult>();
    if (calls.empty() || results.empty() || !messages[end - 1].text().empty()) break;
    steps.push_back({calls.back(), results.back()});
  }
  std::ranges::reverse(steps);
  return steps;
}

bool is_read_only_tool(const Request& request, const std::string& name) {
  const auto tool = std::ranges::find(request.tools, name, &ToolSpec::name);
  return tool == request.tools.end() || tool->only_reads;
}

/// The steps that have tried to change something.
std::vector<PastStep> changes_in(const Request& request, std::vector<PastStep> steps) {
  std::erase_if(steps,
                [&](const PastStep& step) { return is_read_only_tool(request, step.call->name); });
  return steps;
}

bool may_give_up(const std::vector<PastStep>& steps) {
  constexpr int kMaxSetbacks = 3;
  return std::ranges::count_if(steps, &PastStep::is_setback) > kMaxSetbacks;
}

bool wants_rewrite(const Request& request, const std::vector<PastStep>& steps) {
  return !steps.empty() && steps.back().result->facts.shows_short_code &&
         std::ranges::none_of(changes_in(request, steps), &PastStep::has_failed);
}

/// Until it has tried a change, it must go on after a setback, and in a later attempt.
bool may_answer(const Request& request, const std::vector<PastStep>& steps) {
  if (!changes_in(request, steps).empty() || may_give_up(steps)) return true;
  const bool must_change =
      request.sample > 0 && !std::ranges::all_of(request.tools, &ToolSpec::only_reads);
  return !must_change && (steps.empty() || !steps.back().is_setback());
}

/// The call may also have numbers, such as a range of lines, if it shows code that stands alone.
bool shows(const PastStep& step, const Json& arguments) {
  const Json given = json_or_null(step.call->arguments);
  if (!step.result->facts.shows_short_code || !given.is_object()) return given == arguments;
  Json subject = Json::object();
  for (const auto& [name, value] : given.items()) {
    if (!value.is_number()) subject[name] = value;
  }
  return subject == arguments;
}

}  // namespace

Offer guided_offer(const Request& request) {
  Offer offer;
  if (!request.may_call) return offer;
  for (const ToolSpec& tool : request.tools) offer.tools.push_back(&tool);
  if (!request.required_tools.empty()) {
    std::erase_if(offer.tools, [&](auto* tool) {
      return std::ranges::count(request.required_tools, tool->name) == 0;
    });
    return {offer.tools, offer.tools.empty()};
  }
  const std::vector<PastStep> steps = steps_of_task(request.messages);
  offer.wants_rewrite = wants_rewrite(request, steps);
  offer.has_answer = may_answer(request, steps);
  return offer;
}

const ToolResult* fresh_result(const Request& request, const Json& arguments) {
  const ToolResult* fresh = nullptr;
  for (const PastStep& step : steps_of_task(request.messages)) {
    if (!is_read_only_tool(request, step.call->name))
      fresh = nullptr;
    else if (shows(step, arguments))
      fresh = step.result;
  }
  return fresh;
}

}  // namespace tenon
