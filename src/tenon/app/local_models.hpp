// What `tenon serve` and `tenon demo` do with the local model.
#pragma once

#include "tenon/app/frontend.hpp"
#include "tenon/app/session.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

struct LocalServer {
  std::string url;
  std::string model;
  std::int64_t window;
  bool is_ours;  ///< False if another process already serves this model.
};

/// Loads the local model, calls `on_ready`, and keeps the model loaded until `stop` is stopped. It
/// returns at once if the server is not ours. Throws Error, or Interrupted while loading.
void serve_local_model(Configuration config, const Frontend& frontend,
                       const std::function<void(const LocalServer&)>& on_ready,
                       const std::stop_token& stop);

struct DemoSession {
  Session session;
  bool has_tiny_model;  ///< If true, it can do only a reading task of one step.
};

/// If no model is named and the default one is not available, it warns and uses the next best, and
/// at last the tiny model. Throws Error or Interrupted.
DemoSession open_demo_session(Configuration config, const Frontend& frontend,
                              const std::stop_token& stop);

}  // namespace tenon
