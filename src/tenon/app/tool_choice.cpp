#include "tenon/app/tool_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"

namespace tenon {
namespace {

/// Any other word counts as a path, and a need's path is absolute.
bool names_no_need(const Rule& rule) {
  const std::string& text = rule.text();
  if (!rule.is_for_needs() || !contains(text, ":")) return false;
  const Need need = Need::named(text.substr(text.find(':') + 1));
  return need.kind == Need::Kind::path && need.target.find_first_of("/*?~") == std::string::npos;
}

}  // namespace

void keep_chosen_tools(Registry& registry, const std::vector<std::string>& patterns,
                       const EventSink& warn) {
  if (patterns.empty()) return;
  const std::vector<std::string> names = names_of(registry.specs());
  std::set<std::string> chosen;
  if (patterns.front().starts_with('-')) chosen.insert(names.begin(), names.end());
  for (const std::string& pattern : patterns) {
    const bool removes = pattern.starts_with('-');
    bool has_matched = pattern == "none";
    for (const std::string& name : names) {
      if (!matches_glob(pattern.substr(removes ? 1 : 0), name)) continue;
      has_matched = true;
      removes ? void(chosen.erase(name)) : void(chosen.insert(name));
    }
    if (!has_matched) {
      warn(warning(fmt::format("\"{}\" in `tools` names no tool.{}", pattern,
                               did_you_mean(pattern, names))));
    }
  }
  registry.keep_only([&](const std::string& name) { return chosen.contains(name); });
}

void warn_of_idle_rules(const Registry& registry, const std::vector<Rule>& rules,
                        const EventSink& warn) {
  for (const Rule& rule : rules) {
    if (names_no_need(rule)) {
      warn(warning(fmt::format(
          "The rule \"{}\" names no need, so it has no effect. There are network, git, secrets, "
          "network:HOST, port:NUMBER, publish:NUMBER, read:PATH and PATH.",
          rule.text())));
    }
    const auto is_named = [&](const ToolSpec& spec) { return rule.is_for(spec.name); };
    if (rule.is_for_needs() || !rule.origin().empty() ||
        std::ranges::any_of(registry.specs(), is_named))
      continue;
    warn(warning(fmt::format("The rule \"{}\" names no tool, so it has no effect. There are {}.",
                             rule.text(), join(names_of(registry.specs()), ", "))));
  }
}

}  // namespace tenon
