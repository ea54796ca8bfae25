#pragma once

#include <memory>
#include <vector>

#include "tenon/providers/guided/call_text.hpp"
#include "tenon/providers/guided/offer.hpp"
#include "tenon/providers/guided/rewrite.hpp"

namespace tenon {

/// Lets a small model, or one with no tool support, call tools. Constrained decoding limits each
/// reply to one valid call, or the answer. Tools and history are sent as plain text, and replies
/// are converted to ordinary calls and text. Owns the provider that it wraps.
class GuidedProvider final : public Provider {
 public:
  using Example = Messages;

  /// An example is shown only if the request has every tool that it calls. Chinese ones are only
  /// for a user who writes Chinese, and should come last, so that the rest stays cached. With
  /// `one_call_only`, only the answer is offered after a call: for a model too weak to stop itself.
  /// `agent_rules` is the start of the system prompt, which a request for code alone leaves out.
  explicit GuidedProvider(std::unique_ptr<Provider> inner, std::vector<Example> examples = {},
                          bool one_call_only = false, CallFormat format = CallFormat::json,
                          std::string agent_rules = "")
      : inner_(std::move(inner)),
        examples_(std::move(examples)),
        one_call_only_(one_call_only),
        format_(format),
        agent_rules_(std::move(agent_rules)) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  /// Asks for the block. If the head names no code to rewrite, the model makes any call instead.
  Reply finish_call(const Request& request, Offer offer, const CallHead& head,
                    const EventSink& emit, const std::stop_token& stop);

  /// If the model only copies `code`, it is sampled once more.
  Reply ask_for_change(Request request, std::string_view code, const EventSink& emit,
                       const std::stop_token& stop);

  std::unique_ptr<Provider> inner_;
  std::vector<Example> examples_;
  bool one_call_only_;
  CallFormat format_;
  std::string agent_rules_;
};

}  // namespace tenon
