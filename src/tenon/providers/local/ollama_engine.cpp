#include "tenon/providers/local/ollama_engine.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/providers/http_provider.hpp"
#include "tenon/providers/local/window_guard.hpp"

namespace tenon {

OllamaEngine::OllamaEngine(const EngineProgram& program, const ModelStore& store, std::string model,
                           std::int64_t window, const Environment& environment,
                           const std::stop_token& stop)
    : served_{"", std::move(model), std::string(kOllama)} {
  make_private_folders(store.models());
  Launch launch{{program.path, "serve"}, engine_environment(environment)};
  launch.environment.insert(
      {{"HOME", store.home()},  // Ollama writes a key pair there.
       {"OLLAMA_MODELS", store.models()},
       {"OLLAMA_CONTEXT_LENGTH", std::to_string(window)},
       {"OLLAMA_KEEP_ALIVE", "-1"},
       {"OLLAMA_NO_CLOUD", "1"},
       // Otherwise a starting server deletes the files that another is about to import.
       {"OLLAMA_NOPRUNE", "1"}});
  constexpr int kTries = 3;  // Another program may take the port before the server does.
  for (int tries = 1;; ++tries) {
    const std::string address = fmt::format("127.0.0.1:{}", free_loopback_port());
    served_.url = "http://" + address;
    launch.environment["OLLAMA_HOST"] = address;
    const ServerProcess& server = process_.emplace(launch, store.home());
    OllamaClient client(served_.url);
    if (server.await([&] { return client.answers(stop); }, std::chrono::minutes(2), stop)) return;
    if (tries == kTries)
      throw config_error("{} exited during startup. Its output was:\n{}", program.path.string(),
                         server.log_tail());
  }
}

std::int64_t OllamaEngine::load(const EventSink& emit, const std::stop_token& stop) {
  OllamaClient ollama(served_.url);
  const std::optional<ModelInfo> info = ollama.show(served_.model, stop);
  if (!info)
    throw config_error("The server at {} does not have the model \"{}\".", served_.url,
                       served_.model);
  if (process_) emit(ProgressEvent{"Loading the model"});
  const std::int64_t window = ollama.load(served_.model, stop);
  identity_ = fmt::format("ollama {} {}", ollama.version(stop), served_.model);
  thinks_on_cpu_ = info->thinks && !ollama.uses_gpu(stop);
  if (!info->has_template) {
    emit(
        warning("Ollama found no chat template in this model, so its replies may be nonsense. "
                "Use an instruct model, or --engine llamacpp."));
  }
  return window;
}

std::string OllamaEngine::render(const Request& request, const std::stop_token& stop) {
  return OllamaClient(served_.url).render(served_.model, request, stop);
}

std::unique_ptr<Provider> OllamaEngine::connect(Endpoint endpoint, std::int64_t window,
                                                std::shared_ptr<const Redactor> /*secrets*/) {
  endpoint.base_url = served_.url + "/v1";
  endpoint.model = served_.model;
  if (thinks_on_cpu_ && endpoint.effort.empty()) endpoint.effort = "none";
  return std::make_unique<WindowGuard>(std::make_unique<HttpProvider>(endpoint, Environment()),
                                       served_.url, served_.model, window);
}

}  // namespace tenon
