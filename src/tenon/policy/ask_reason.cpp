#include "tenon/policy/ask_reason.hpp"

#include <algorithm>

namespace tenon {

std::vector<std::string> lasting_rules(const std::vector<AskReason>& reasons) {
  std::vector<std::string> rules;
  for (const AskReason& reason : reasons) {
    if (reason.lasting.empty()) return {};
    for (const std::string& rule : reason.lasting) {
      if (std::ranges::count(rules, rule) == 0) rules.push_back(rule);
    }
  }
  return rules;
}

std::vector<std::string> allowing_rules(std::vector<AskReason> reasons) {
  for (AskReason& reason : reasons) {
    if (reason.lasting.empty() && !reason.rule.empty()) reason.lasting = {reason.rule};
  }
  return lasting_rules(reasons);
}

}  // namespace tenon
