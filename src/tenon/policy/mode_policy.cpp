#include "tenon/policy/mode_policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/error.hpp"

namespace tenon {
namespace {

std::string rule_for(std::string_view tool, const Effect& effect) {
  return effect.kind == Effect::Kind::need ? "needs:" + effect.target : std::string(tool);
}

}  // namespace

std::vector<std::string> ModePolicy::missing_rules(std::string_view tool,
                                                   const Action& action) const {
  std::vector<std::string> missing;
  for (const Effect& effect : action.effects) {
    const std::string rule = rule_for(tool, effect);
    if (std::ranges::count(options_.deny, rule) > 0) {
      throw Refusal(fmt::format("The rule --deny {} forbids this.", rule));
    }
    if (effect.kind == Effect::Kind::read) continue;
    if (options_.mode == Mode::read_only) throw Refusal("The mode is read-only.");
    if (effect.kind == Effect::Kind::write && options_.mode == Mode::automatic) continue;
    if (std::ranges::count(options_.allow, rule) == 0) missing.push_back(rule);
  }
  return missing;
}

void ModePolicy::authorise(std::string_view tool, const Action& action,
                           const std::stop_token& stop) {
  if (std::ranges::count(options_.deny, tool) > 0) {
    throw Refusal(fmt::format("The rule --deny {} forbids this.", tool));
  }
  const std::vector<std::string> missing = missing_rules(tool, action);
  if (missing.empty()) return;
  const std::string preview =
      action.preview();  // A call that can only fail is not worth a question.
  if (!options_.ask) {
    throw Refusal(fmt::format(
        "This needs the user's approval, and there is no terminal to ask in. Nothing was done. The "
        "user can allow it with --allow {}.",
        fmt::join(missing, " --allow ")));
  }
  const Answer answer = options_.ask(
      {std::string(tool), preview, "", fmt::format("{}", fmt::join(missing, " and "))}, stop);
  if (answer == Answer::no) throw Refusal("The user said no. Nothing was done.");
  if (answer == Answer::always) {
    options_.allow.insert(options_.allow.end(), missing.begin(), missing.end());
  }
}

}  // namespace tenon
