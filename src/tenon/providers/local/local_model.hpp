#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "tenon/core/provider.hpp"
#include "tenon/providers/local/engine.hpp"
#include "tenon/providers/local/import.hpp"
#include "tenon/providers/local/serving.hpp"

namespace tenon {

struct LocalOptions {
  std::string model;     ///< As for parse_model_source.
  std::string base_url;  ///< The server to use. If empty, one is found or started.
  std::int64_t window;
  fs::path store;
  Environment environment;
  ConfirmDownload confirm = {};
};

/// The engine runs, but the model could not be downloaded, imported or loaded.
class ModelUnavailable : public Error {
 public:
  using Error::Error;
};

/// A loaded local model. Owns its server, unless a `tenon serve` has the model. Not thread-safe.
class LocalModel {
 public:
  /// Downloads, imports and loads the model as needed. Throws Error or Interrupted.
  LocalModel(const LocalOptions& options, const EventSink& emit, const std::stop_token& stop);

  const ServedModel& served() const { return served_; }
  std::int64_t window() const { return window_; }

  /// Returns null if another process owns the server.
  const Engine* engine() const { return engine_ ? &*engine_ : nullptr; }

  /// Returns true if the model is too small for native tool calls, or has no template for them.
  bool needs_guidance() const;

 private:
  void start(const LocalOptions& options, const EventSink& emit, const std::stop_token& stop);
  void attach(const LocalOptions& options, const std::stop_token& stop);

  std::optional<Engine> engine_;
  ServedModel served_;
  ModelInfo info_;
  std::int64_t window_ = 0;
};

}  // namespace tenon
