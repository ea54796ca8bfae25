#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/endpoint.hpp"

namespace tenon {

struct ModelInfo {
  std::string architecture;
  bool has_template = false;
  bool has_tools = false;
  bool thinks = false;
};

/// A client for Ollama's native API, which can do more than its compatibility APIs. Members throw
/// Error or Interrupted. Not thread-safe.
class OllamaClient {
 public:
  /// `url` is the server's, without `/v1`.
  explicit OllamaClient(std::string url) : url_(std::move(url)), client_({}) {}

  bool answers(const std::stop_token& stop) { return !version(stop).empty(); }
  /// "" if it does not answer.
  std::string version(const std::stop_token& stop);

  /// Returns nothing if the store has no such model.
  std::optional<ModelInfo> show(const std::string& model, const std::stop_token& stop);

  /// `recipe` has the fields of /api/create, such as `files` or `from`.
  void create(const std::string& model, Json recipe, const std::stop_token& stop);

  /// Loads a model, and returns the context window that the server actually gave it.
  std::int64_t load(const std::string& model, const std::stop_token& stop);

  /// The name of a model that is loaded, or "".
  std::string loaded_model(const std::stop_token& stop);

  bool uses_gpu(const std::stop_token& stop);

  /// The request as the model's template writes it.
  std::string render(const std::string& model, const Request& request, const std::stop_token& stop);

  /// Makes the server process and cache the whole prompt, and returns its number of tokens. Throws
  /// an Error of kind `context` if it does not fit.
  std::int64_t count_tokens(const std::string& model, const Request& request,
                            const std::stop_token& stop);

 private:
  HttpResponse post(const std::string& path, const Json& body, const std::stop_token& stop);
  Json running(const std::stop_token& stop);

  std::string url_;
  HttpClient client_;
};

}  // namespace tenon
