#pragma once

#include "tenon/providers/local/engine.hpp"
#include "tenon/providers/local/engine_choice.hpp"
#include "tenon/providers/local/fetch.hpp"

namespace tenon {

struct LocalOptions {
  std::string model;     ///< As for parse_model_source.
  std::string base_url;  ///< The server to use. If empty, one is found or started.
  std::int64_t window;
  fs::path store;
  EngineSearch search;  ///< Its environment is also that of the engine and of downloads.
  ConfirmDownload confirm = {};
  std::string engine = "auto";
  bool is_for_others = false;  ///< Other programs must be able to reach the server.
};

/// The model could not be downloaded, imported or loaded.
class ModelUnavailable : public Error {
 public:
  ModelUnavailable(ErrorKind kind, const std::string& message, bool was_declined)
      : Error(kind, message), was_declined_(was_declined) {}
  bool was_declined() const { return was_declined_; }

 private:
  bool was_declined_;
};

/// A local model and its engine. Owns the server, unless a `tenon serve` has the model. What it
/// learns of a model it notes in the store, so that a later start need not wait. Thread-safe.
class LocalModel {
 public:
  /// Downloads and imports the model as needed. Throws Error or Interrupted.
  LocalModel(const LocalOptions& options, const EventSink& emit, const std::stop_token& stop);

  Engine& engine() const { return *engine_; }
  std::int64_t window() const { return window_; }

  /// The opposite of `makes_native_calls`. Throws Error or Interrupted.
  bool needs_guidance(const EventSink& emit, const std::stop_token& stop) const;

 private:
  void start(const LocalOptions& options, const EventSink& emit, const std::stop_token& stop);
  void attach(ServedModel served, const std::stop_token& stop);
  /// Returns the fact as it was noted, or else finds it, and notes it unless it is null.
  Json noted(const std::string& fact, const std::function<Json()>& find) const;

  ModelStore store_;
  bool may_try_another_ = false;  ///< A failure is now this model's, and not an engine's.
  std::unique_ptr<Engine> engine_;
  std::int64_t window_ = 0;
};

}  // namespace tenon
