// Matches the settings that name tools against the available tools.
#pragma once

#include "tenon/core/event.hpp"
#include "tenon/core/registry.hpp"
#include "tenon/policy/rule.hpp"

namespace tenon {

/// Applies the setting `tools`, and warns of each pattern that matches none.
void keep_chosen_tools(Registry& registry, const std::vector<std::string>& patterns,
                       const EventSink& warn);

void warn_of_idle_rules(const Registry& registry, const std::vector<Rule>& rules,
                        const EventSink& warn);

}  // namespace tenon
