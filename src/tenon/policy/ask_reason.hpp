// Why a call needs an answer, and which rules would allow it. Pure.
#pragma once

#include <string>
#include <vector>

namespace tenon {

struct AskReason {
  std::string rule;  ///< The rule that would allow the call; "" if none can.
  std::string caution = {};
  std::string advice = {};  ///< For the model, if no rule can allow it and nobody can be asked.
  std::vector<std::string> lasting = {};  ///< Rules for calls like this one; empty if none is safe.
};

/// The rules that are safe to save. Empty unless they would cover all the reasons.
std::vector<std::string> lasting_rules(const std::vector<AskReason>& reasons);

/// Those, or a broader rule for a reason that has none. Empty if no rule can allow the call.
std::vector<std::string> allowing_rules(std::vector<AskReason> reasons);

}  // namespace tenon
