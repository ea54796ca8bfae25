#pragma once

#include <memory>

#include "tenon/core/provider.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/providers/endpoint.hpp"
#include "tenon/providers/local/server_process.hpp"
#include "tenon/providers/local/serving.hpp"

namespace tenon {

/// A server with one local model. Members throw Error or Interrupted, and are thread-safe.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual const ServedModel& served() const = 0;
  /// Null if another process owns the server.
  virtual const ServerProcess* process() const = 0;
  /// It changes with the engine's version and with the model.
  virtual std::string identity() const = 0;

  /// Waits until the model is loaded, and returns its context window.
  virtual std::int64_t load(const EventSink& emit, const std::stop_token& stop) = 0;
  /// Whether the model loads by itself, so that `load` need not be called before `connect`.
  virtual bool loads_in_background() const = 0;

  /// Whether its providers obey `Request::grammar`.
  virtual bool takes_grammars() const = 0;

  /// The request as the model's template writes it.
  virtual std::string render(const Request& request, const std::stop_token& stop) = 0;

  /// The result borrows this. It answers a request whose `max_output_tokens` is 0 with an empty
  /// reply, once the server has read it. It saves no conversation in which `secrets` finds one.
  virtual std::unique_ptr<Provider> connect(Endpoint endpoint, std::int64_t window,
                                            std::shared_ptr<const Redactor> secrets) = 0;
};

}  // namespace tenon
