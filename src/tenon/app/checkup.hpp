#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "tenon/settings/configuration.hpp"

namespace tenon {

struct Finding {
  enum class Level { fine, note, fault };
  Level level;
  std::string subject;
  std::string text;  ///< For a problem, it also says how to fix it.
};

/// Checks each part of the setup, and reports as it goes. It makes one small request to the model,
/// and downloads nothing. Throws Interrupted.
void check_setup(const Configuration& config, const std::function<void(const Finding&)>& report,
                 const std::stop_token& stop);

}  // namespace tenon
