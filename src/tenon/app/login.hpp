// What a front end needs to let the user choose a service and paste its key.
#pragma once

#include <stop_token>

#include "tenon/settings/configuration.hpp"

namespace tenon {

struct OfferedSite {
  std::string label;
  std::string base_url;
};

struct OfferedService {
  std::string name;
  std::vector<OfferedSite> sites;
};

/// True if nothing chooses a model, so that tenon would download its default one. Throws Error.
bool is_first_run(const Configuration& config);

/// Those for which a key is enough.
std::vector<OfferedService> offered_services(const Configuration& config);

/// Checks the key with a short request, and saves it. Returns the service's error if that was not
/// about the key, or else "". Throws Error or Interrupted, and then saves nothing.
std::string check_and_save_key(Configuration& config, const SavedKey& pasted,
                               const std::stop_token& stop);

}  // namespace tenon
