// The `[presets.NAME]` tables, which add a service or change a built-in one.

#pragma once

#include "tenon/providers/presets.hpp"
#include "tenon/settings/setting_reader.hpp"

namespace tenon {

/// The user's presets, and then the built-in ones that they do not replace. Throws Error.
std::vector<Preset> read_presets(const std::vector<SettingLayer>& layers,
                                 const Environment& environment);

/// The key variables of the presets that `layer` adds.
std::vector<std::string> own_key_variables(const SettingLayer& layer);

}  // namespace tenon
