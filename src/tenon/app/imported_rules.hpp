#pragma once

#include "tenon/policy/rule.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

/// The rules in tenon's own settings, and those from other agents' files. A plain value.
struct RuleSet {
  std::vector<Rule> allow;
  std::vector<Rule> ask;
  std::vector<Rule> deny;
  std::multimap<std::string, std::string> denied_definitions;  ///< Patterns of names, by kind.
  std::vector<SetupItem> report;
  std::vector<std::string> warnings;  ///< For each deny rule that tenon should keep but can't.

  /// Throws Error only for one of tenon's own.
  explicit RuleSet(const Configuration& config);

 private:
  void import(const ImportedRule& rule, const Configuration& config);
};

/// Throws ToolError or Error if it has no equivalent.
std::vector<Rule> rules_for(const ImportedRule& rule, const Configuration& config);

}  // namespace tenon
