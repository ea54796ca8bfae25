#pragma once

#include <memory>
#include <string>

#include "tenon/core/provider.hpp"
#include "tenon/providers/local/ollama.hpp"

namespace tenon {

/// Stops a small model's endless repetition, and is enough for a file of about 400 lines. If a
/// quarter of the context window is larger, that is the limit instead.
inline constexpr std::int64_t kMaxLocalReplyTokens = 4096;

/// Limits the reply to the room that the prompt leaves. It counts the prompt's tokens only if that
/// room may be small. Throws an Error of kind `context` if there is none.
Request within_window(Request request, std::int64_t window,
                      const std::function<std::int64_t()>& count_tokens);

/// Ollama's compatibility APIs silently drop the oldest messages of a prompt that is too long. This
/// provider makes that an error, and limits the reply so that it can't push them out. Owns the
/// provider that it wraps.
class WindowGuard final : public Provider {
 public:
  /// `window` is the server's actual context window.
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
