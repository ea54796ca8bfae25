#pragma once

#include <memory>
#include <string>

#include "tenon/core/provider.hpp"
#include "tenon/providers/local/ollama.hpp"

namespace tenon {

/// Ollama's compatible APIs drop the oldest messages of a prompt that is too long, and answer as if
/// nothing were amiss. This makes that an error, and ends a reply before it would push them out.
/// Owns the provider that it wraps.
class WindowGuard final : public Provider {
 public:
  /// Ends a small model's endless repetition, and is room for a file of some 400 lines. A window of
  /// over four times this allows a quarter of itself.
  static constexpr std::int64_t kMaxReplyTokens = 4096;

  /// `window` is the server's real one.
  WindowGuard(std::unique_ptr<Provider> inner, std::string server_url, std::string model,
              std::int64_t window);

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  std::unique_ptr<Provider> inner_;
  OllamaClient ollama_;
  std::string model_;
  std::int64_t window_;
};

}  // namespace tenon
