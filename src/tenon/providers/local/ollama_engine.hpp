#pragma once

#include "tenon/providers/local/engine.hpp"
#include "tenon/providers/local/engine_choice.hpp"

namespace tenon {

class OllamaEngine final : public Engine {
 public:
  /// Starts a server on a free loopback port, and returns when it answers. It may not have the
  /// model yet.
  OllamaEngine(const EngineProgram& program, const ModelStore& store, std::string model,
               std::int64_t window, const Environment& environment, const std::stop_token& stop);
  /// For a server of another process.
  explicit OllamaEngine(ServedModel served) : served_(std::move(served)) {}

  const ServedModel& served() const override { return served_; }
  const ServerProcess* process() const override { return process_ ? &*process_ : nullptr; }
  std::string identity() const override { return identity_; }
  std::int64_t load(const EventSink& emit, const std::stop_token& stop) override;
  bool takes_grammars() const override { return false; }
  bool loads_in_background() const override { return false; }
  std::string render(const Request& request, const std::stop_token& stop) override;
  std::unique_ptr<Provider> connect(Endpoint endpoint, std::int64_t window,
                                    std::shared_ptr<const Redactor> secrets) override;

 private:
  std::optional<ServerProcess> process_;
  ServedModel served_;
  // `load` sets these, before any other thread has the engine.
  std::string identity_;
  bool thinks_on_cpu_ = false;
};

}  // namespace tenon
