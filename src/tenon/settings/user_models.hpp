// The `[models.PATTERN]` tables, which override what tenon knows about a model.
#pragma once

#include <memory>

#include "tenon/settings/setting_reader.hpp"

namespace tenon {

struct ModelFacts;
struct Price;

/// Longer patterns come first, since they are more specific. Throws Error.
std::shared_ptr<const std::vector<ModelFacts>> read_model_facts(
    const std::vector<SettingLayer>& layers, const Environment& environment);

/// From the tables `[prices."PATTERN"]`. The longest pattern comes first. Throws Error.
std::shared_ptr<const std::vector<Price>> read_prices(const std::vector<SettingLayer>& layers,
                                                      const Environment& environment);

}  // namespace tenon
