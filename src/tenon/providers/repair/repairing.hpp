#pragma once

#include <memory>

#include "tenon/core/provider.hpp"

namespace tenon {

inline bool has_native_call(const Message& message) {
  return std::ranges::count(message.all<ToolCall>(), false, &ToolCall::from_text) > 0;
}

/// Parses what the server left in a reply's text: `<think>` text becomes reasoning, and tool calls
/// written as text become calls. Each repair emits a `repair` notice. Streamed text that may turn
/// out to be one of these is buffered until that is known. Owns the provider that it wraps.
class RepairingProvider final : public Provider {
 public:
  /// With `accepts_bare_json`, a reply that is only a JSON call, bare or fenced, counts as a call.
  /// That ends at the model's first native call, because after it such JSON is an example.
  RepairingProvider(std::unique_ptr<Provider> inner, bool accepts_bare_json)
      : inner_(std::move(inner)), accepts_bare_json_(accepts_bare_json) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  std::unique_ptr<Provider> inner_;
  bool accepts_bare_json_;
  bool has_reasoning_field_ = false;  ///< The server has sent reasoning apart from the text.
};

}  // namespace tenon
