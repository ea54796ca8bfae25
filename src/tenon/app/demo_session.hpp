#pragma once

#include "tenon/app/session.hpp"

namespace tenon {

struct DemoSession {
  Session session;
  bool has_tiny_model;  ///< If true, it can do only a reading task of one step.
};

/// If no model is named and the default one is not available, it warns and uses the tiny model.
/// Throws Error or Interrupted.
DemoSession open_demo_session(Configuration config, const Frontend& frontend,
                              const std::stop_token& stop);

}  // namespace tenon
