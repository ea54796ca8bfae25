#include "tenon/app/imported_rules.hpp"

#include <fmt/format.h>

#include <array>

#include "tenon/tools/builtin.hpp"
#include "tenon/tools/claude/tool_names.hpp"

namespace tenon {

std::vector<Rule> rules_for(const ImportedRule& rule, const Configuration& config) {
  std::vector<Rule> rules;
  for (std::string& text : claude::translate_rule(rule, config.extensions.setup.folders.home))
    rules.emplace_back(std::move(text), config.settings.workspace.native(),
                       fmt::format("The rule {} in {}", rule.text, rule.file.path.string()));
  return rules;
}

RuleSet::RuleSet(const Configuration& config) {
  const fs::path& root = config.settings.workspace;
  for (const std::string& text : config.settings.allow) allow.emplace_back(text, root.native());
  for (const std::string& text : config.settings.deny) deny.emplace_back(text, root.native());
  for (const ImportedRule& rule : config.extensions.setup.rules) import(rule, config);
  for (const fs::path& path : config.extensions.setup.pinned) {
    for (const char* tool : kWritingTools)
      deny.emplace_back(fmt::format("{}:{}", tool, path.string()), root.native(),
                        "Only the user may edit a file with active rules or hooks. That");
  }
}

void RuleSet::import(const ImportedRule& rule, const Configuration& config) {
  constexpr std::array kKinds = {"allow", "ask", "deny"};
  const auto kind = static_cast<std::size_t>(rule.kind);
  SetupItem& item = report.emplace_back(SetupItem{
      "rule", fmt::format("{} {}, from {}", kKinds.at(kind), rule.text, rule.file.path.string())});
  if (const auto denied = claude::denied_definition(rule)) {
    denied_definitions.insert(*denied);
    return;
  }
  try {
    std::ranges::move(rules_for(rule, config),
                      std::back_inserter(*std::array{&allow, &ask, &deny}.at(kind)));
  } catch (const std::runtime_error& error) {
    item.is_used = false;
    item.remark = error.what();
    if (rule.kind != ImportedRule::Kind::allow &&
        dynamic_cast<const claude::UnknownTool*>(&error) == nullptr)
      warnings.push_back(fmt::format("The rule {} is left out. {}", item.description, item.remark));
  }
}

}  // namespace tenon
