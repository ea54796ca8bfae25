#pragma once

#include <string>
#include <string_view>

#include "tenon/settings/setting_table.hpp"

namespace tenon {

/// The settings in the text of a config.toml; those of a preset under `presets.NAME.KEY`. Pure;
/// throws Error, naming `file` and the line.
SettingLayer parse_config(std::string_view text, const std::string& file);

}  // namespace tenon
