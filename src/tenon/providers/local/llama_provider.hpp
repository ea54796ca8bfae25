#pragma once

#include "tenon/core/redactor.hpp"
#include "tenon/providers/http_provider.hpp"
#include "tenon/providers/local/llama_slot.hpp"

namespace tenon {

/// Makes sure that llama-server reads only what is new in each request.
///
/// A reply with a grammar is asked for by its tokens, not through Chat Completions. So the next
/// request has the very tokens that the model wrote, and extends this one. Borrows the slot.
class LlamaProvider final : public Provider {
 public:
  using Wait = std::function<void(const EventSink&, const std::stop_token&)>;

  /// `wait_for_server` returns when the model is loaded, and throws if the server has ended.
  LlamaProvider(const Endpoint& endpoint, LlamaSlot& slot, std::int64_t window,
                std::shared_ptr<const Redactor> secrets, Wait wait_for_server);

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  std::string render(const Request& request, const std::stop_token& stop);
  /// All that comes before the text of a next prompt.
  std::string render_before_prompt(Request request, const std::stop_token& stop);
  const std::string& prefix_of(const Request& request, const std::stop_token& stop);
  void warm_up(const Request& request, const std::stop_token& stop);
  Reply answer(const Request& request, const EventSink& emit, const std::stop_token& stop);
  Reply complete_by_tokens(const Request& request, TokenIds prompt, const EventSink& emit,
                           const std::stop_token& stop);

  Endpoint chat_endpoint_;
  RequestWriter writer_{chat_endpoint_, wire_format("chat")};
  HttpProvider chat_;
  LlamaSlot& slot_;
  std::int64_t window_;
  std::shared_ptr<const Redactor> secrets_;
  Wait wait_for_server_;
  std::string system_;
  std::vector<ToolSpec> tools_;
  std::string prefix_;  ///< For those two, or "" if it has a secret.
};

}  // namespace tenon
