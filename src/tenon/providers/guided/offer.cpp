#include "tenon/providers/guided/offer.hpp"

#include <algorithm>
#include <set>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

struct PastStep {
  const ToolCall* call;
  const ToolResult* result;

  bool has_failed() const { return result->outcome == Outcome::failed; }
  bool is_setback() const { return has_failed() || result->facts.empty; }
  bool operator==(const PastStep& other) const {
    return call->name == other.call->name && call->arguments == other.call->arguments &&
           result->content == other.result->content;
  }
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

/// The tools that change things and whose latest call failed.
std::set<std::string> failing_tools(const Request& request, const std::vector<PastStep>& steps) {
  std::set<std::string> names;
  for (const PastStep& step : steps) {
    names.erase(step.call->name);
    if (step.has_failed() && !is_read_only_tool(request, step.call->name))
      names.insert(step.call->name);
  }
  return names;
}

bool mentions(const Messages& messages, std::string_view number) {
  return std::ranges::any_of(messages, [&](const Message& message) {
    return contains(message.text(), number) ||
           std::ranges::any_of(message.all<ToolResult>(),
                               [&](auto* result) { return contains(result->content, number); });
  });
}

/// Numbers below 100 are ignored: they are mostly counts, which no result states.
bool has_unsupported_number(const Messages& messages, std::string_view answer) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kMinDigits = 3;
  while (answer.find_first_of(kDigits) != std::string_view::npos) {
    answer.remove_prefix(answer.find_first_of(kDigits));
    const std::string_view number = answer.substr(0, answer.find_first_not_of(kDigits));
    if (number.size() >= kMinDigits && !mentions(messages, number)) return true;
    answer.remove_prefix(number.size());
  }
  return false;
}

}  // namespace

Offer guided_offer(const Request& request) {
  constexpr int kMaxSetbacks = 3;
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
  if (steps.empty()) return offer;
  const PastStep& last = steps.back();
  const std::string& last_tool = last.call->name;
  const bool is_repeat = std::count(steps.begin(), steps.end(), last) > 1;
  std::erase_if(offer.tools, [&](auto* tool) { return is_repeat && tool->name == last_tool; });

  const std::set<std::string> failing = failing_tools(request, steps);
  const bool is_untested = last.result->outcome == Outcome::executed &&
                           !is_read_only_tool(request, last_tool) && !failing.empty();
  if (!(last.is_setback() || is_untested) ||
      std::ranges::count_if(steps, &PastStep::is_setback) > kMaxSetbacks) {
    return offer;
  }
  Offer narrow{offer.tools, false};
  std::erase_if(narrow.tools, [&](auto* tool) {
    return !tool->only_reads && !failing.contains(tool->name) && tool->name != last_tool;
  });
  return narrow.tools.empty() ? offer : narrow;
}

std::optional<Objection> check_guided_answer(const ProposedStop& proposed) {
  constexpr std::ptrdiff_t kMaxSteps = 3;
  const Request& request = proposed.request;
  const std::vector<PastStep> steps = steps_of_task(request.messages);
  // An answer straight after an objection means that the server ignores the schema.
  if (proposed.objections > 0 || steps.empty() || steps.back().result->outcome == Outcome::denied)
    return std::nullopt;

  const std::set<std::string> failing = failing_tools(request, steps);
  std::vector<std::string> tools;
  for (const ToolSpec* tool : guided_offer(request).tools) {
    if (tool->only_reads || failing.contains(tool->name)) tools.push_back(tool->name);
  }
  if (tools.empty()) return std::nullopt;
  const auto object = [&](const std::string& cause) {
    return Objection{
        {NoticeEvent::Kind::retry, cause + ", so the model continues."}, "", true, tools};
  };

  if (!failing.empty() &&
      steps.end() - std::ranges::find_if(steps, &PastStep::has_failed) <= kMaxSteps) {
    return object("A call has failed, and nothing has fixed that");
  }
  if (std::ssize(steps) < kMaxSteps && has_unsupported_number(request.messages, proposed.answer))
    return object("The answer has a number that no result shows");
  return std::nullopt;
}

}  // namespace tenon
