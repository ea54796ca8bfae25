#pragma once

#include <atomic>

#include "tenon/providers/local/engine.hpp"
#include "tenon/providers/local/engine_choice.hpp"
#include "tenon/providers/local/llama_slot.hpp"

namespace tenon {

struct LlamaOptions {
  fs::path gguf;
  std::string model;  ///< Its name in the store.
  std::int64_t window;
  bool is_for_others;  ///< It listens on a loopback port, and saves nothing.
};

/// llama.cpp's server, on a Unix socket in a private folder.
class LlamaEngine final : public Engine {
 public:
  /// Returns while the server still loads the model.
  LlamaEngine(const EngineProgram& program, const ModelStore& store, const LlamaOptions& options,
              const Environment& environment, const std::stop_token& stop);
  /// For a server of another process, with the answer of its `/props`.
  LlamaEngine(ServedModel served, const Json& properties);
  /// Saves the conversation that the server holds.
  ~LlamaEngine() override;

  const ServedModel& served() const override { return served_; }
  const ServerProcess* process() const override { return process_ ? &*process_ : nullptr; }
  std::string identity() const override { return identity_; }
  std::int64_t load(const EventSink& emit, const std::stop_token& stop) override;
  bool takes_grammars() const override { return true; }
  bool loads_in_background() const override { return folder_.has_value(); }
  std::string render(const Request& request, const std::stop_token& stop) override;
  std::unique_ptr<Provider> connect(Endpoint endpoint, std::int64_t window,
                                    std::shared_ptr<const Redactor> secrets) override;

 private:
  ServedModel served_;
  std::string identity_;
  std::optional<TemporaryFolder> folder_;  ///< Of the socket.
  Fd folder_handle_;
  LlamaAddress address_;
  std::optional<ServerProcess> process_;
  std::unique_ptr<LlamaSlot> slot_;
  std::atomic<std::int64_t> window_ = 0;  ///< 0 until the model is loaded.
};

}  // namespace tenon
