#pragma once

#include "tenon/app/settings.hpp"
#include "tenon/providers/endpoint.hpp"
#include "tenon/providers/local/local_model.hpp"

namespace tenon {

struct ModelChoice {
  bool local;
  Endpoint endpoint;  ///< For a local model, its URL and model may be empty.
  std::int64_t window;
};

/// Works out which service the settings mean, and which key may go to it. Asks a server of the
/// user's own for its model, if none is named. Throws Error or Interrupted.
ModelChoice choose_model(const Settings& settings, const std::stop_token& stop);

/// `wanted` is as for Session::change_model. What was set for one service does not go to another.
Settings with_model(Settings settings, std::string_view wanted);

LocalOptions local_options(const Settings& settings, ConfirmDownload confirm);

}  // namespace tenon
