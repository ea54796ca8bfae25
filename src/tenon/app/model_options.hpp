// The models that a user can choose from.
#pragma once

#include <stop_token>

#include "tenon/settings/configuration.hpp"

namespace tenon {

/// `wanted` is a model's id, a provider's name, or a name and then an id. What was set for one
/// service does not go to another.
Configuration with_model(Configuration config, std::string_view wanted);

/// The configured model comes first. The others are as `with_model` takes them: the known models
/// of the same service, and of each other service that has a key. Throws Error or Interrupted if
/// the configured model can't be used.
std::vector<std::string> model_options(const Configuration& config, const std::stop_token& stop);

}  // namespace tenon
