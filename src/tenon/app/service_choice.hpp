// Decides which service gets the requests, in which format, and which key may be sent to it.
#pragma once

#include "tenon/os/http.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

struct ServiceChoice {
  Preset preset;                            ///< It has no name if the service is unknown.
  Endpoint endpoint;                        ///< With the URL, the key, the format and the model.
  std::optional<std::int64_t> window = {};  ///< If a variable gives it.
  std::string caution = {};                 ///< About a key that is set but not used, or "".
  /// Set if the server was asked what it is. The first provider reuses that connection.
  std::shared_ptr<HttpClient> client = {};
};

/// From the settings alone. It is `local` if nothing chooses a service. Throws Error.
Preset chosen_preset(const Configuration& config);

/// May ask an unknown server whether it is Ollama. Throws Error or Interrupted.
ServiceChoice choose_service(const Configuration& config, const std::stop_token& stop);

}  // namespace tenon
