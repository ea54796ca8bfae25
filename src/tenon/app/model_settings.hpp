// The settings that say which model to use, and how to ask it.
#pragma once

#include "tenon/app/layer_reader.hpp"
#include "tenon/app/settings.hpp"

namespace tenon {

/// Throws Error.
void read_model_settings(const LayerReader& read, Settings& settings);

/// The key variables of the presets that `layer` adds.
std::vector<std::string> own_key_variables(const SettingLayer& layer);

}  // namespace tenon
