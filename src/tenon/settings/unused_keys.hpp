// An application's own `.env` often has a key for a model's service. If this run would not use that
// key, the file holds no settings for tenon, and needs no trust. Pure.
#pragma once

#include "tenon/settings/configuration.hpp"

namespace tenon {

/// The names of tenon's own variables that the text of a `.env` seems to set.
std::vector<std::string> own_variables_in(std::string_view text,
                                          const std::vector<std::string>& more_names);

/// Whether the variable would change a run that, without it, has this configuration.
bool would_use(const std::string& variable, const Configuration& config, bool uses_model);

}  // namespace tenon
