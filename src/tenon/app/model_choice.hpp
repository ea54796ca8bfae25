#pragma once

#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"
#include "tenon/providers/local/local_model.hpp"
#include "tenon/providers/prices.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

struct ModelChoice {
  bool local;
  Endpoint endpoint;  ///< For a local model, its URL and model may be empty.
  std::int64_t window;
  bool self_hosted = false;  ///< Such a server may pass a model's calls on as text.
  bool takes_images = true;
  std::vector<std::string> cautions = {};  ///< How the request differs from the user's settings.
  std::optional<Price> price = {};
  std::shared_ptr<HttpClient> client = {};  ///< As in ServiceChoice.

  /// For people, and for the session's file.
  std::string label() const;
};

/// Determines the service, and which key may be sent to it. If no model is named, it asks a
/// self-hosted server for its model. Throws Error or Interrupted.
ModelChoice choose_model(const Configuration& config, const std::stop_token& stop);

LocalOptions local_options(const Configuration& config, ConfirmDownload confirm);

}  // namespace tenon
