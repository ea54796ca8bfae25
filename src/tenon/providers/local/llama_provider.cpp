#include "tenon/providers/local/llama_provider.hpp"

#include <algorithm>

#include "tenon/core/linked_stop.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/local/window_guard.hpp"
#include "tenon/providers/wire/request_parts.hpp"

namespace tenon {
namespace {

/// The server's parser fails the whole reply, and would do so again for the same request.
bool is_unparsed_call(const Error& error) {
  const std::string message = ascii_lower(error.what());
  return contains(message, "failed to parse input") ||
         contains(message, "failed to parse tool call") ||
         contains(message, "does not match the expected");
}

bool is_by_tokens(const Request& request) { return !request.grammar.empty(); }

}  // namespace

LlamaProvider::LlamaProvider(const Endpoint& endpoint, LlamaSlot& slot, std::int64_t window,
                             std::shared_ptr<const Redactor> secrets, Wait wait_for_server)
    : chat_endpoint_(endpoint),
      chat_(endpoint, {}),
      slot_(slot),
      window_(window),
      secrets_(std::move(secrets)),
      wait_for_server_(std::move(wait_for_server)) {
  chat_endpoint_.api = "chat";
}

std::string LlamaProvider::render(const Request& request, const std::stop_token& stop) {
  Request plain = request;
  plain.reply_schema = nullptr;  // It is no part of the prompt, and its grammar takes time to make.
  plain.max_output_tokens.reset();
  return slot_.client().render(writer_.write(plain).json.value_or(""), stop);
}

std::string LlamaProvider::render_before_prompt(Request request, const std::stop_token& stop) {
  request.messages.push_back({Role::user, {Text{"A"}}});
  const ReadText one{render(request, stop)};
  request.messages.edit(request.messages.size() - 1).blocks = {Text{"B"}};
  return one.text.substr(0, one.common_size(render(request, stop)));
}

const std::string& LlamaProvider::prefix_of(const Request& request, const std::stop_token& stop) {
  if (request.system == system_ && std::ranges::equal(request.tools, tools_)) return prefix_;
  prefix_ = render_before_prompt({request.system, {}, request.tools}, stop);
  if (secrets_->mask(prefix_) != prefix_) prefix_.clear();
  system_ = request.system;
  tools_.assign(request.tools.begin(), request.tools.end());
  return prefix_;
}

void LlamaProvider::warm_up(const Request& request, const std::stop_token& stop) {
  const EventSink unseen = [](const Event&) {};
  const std::stop_source preempt;
  const LinkedStop either(stop, preempt.get_token());
  const auto lock = slot_.lock(stop, preempt);
  const std::string text = render_before_prompt(request, either.token());
  slot_.prepare(text, prefix_of(request, either.token()), unseen, either.token());
  slot_.read_ahead(text, is_by_tokens(request), unseen, either.token());
}

Reply LlamaProvider::complete(const Request& request, const EventSink& emit,
                              const std::stop_token& stop) {
  wait_for_server_(emit, stop);
  if (request.max_output_tokens == 0) {
    warm_up(request, stop);
    return {};
  }
  try {
    return answer(request, emit, stop);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::network) wait_for_server_(emit, stop);  // It may say why.
    if (request.tools.empty() || !is_unparsed_call(error)) throw;
    return {.ending = Reply::Ending::truncated, .has_lost_call = true};
  }
}

Reply LlamaProvider::answer(const Request& request, const EventSink& emit,
                            const std::stop_token& stop) {
  const auto lock = slot_.lock(stop);
  const std::string text = render(request, stop);
  const auto count_tokens = [&] {
    return std::ssize(slot_.encode(text, is_by_tokens(request), stop));
  };
  const Request limited = within_window(request, window_, count_tokens);
  slot_.prepare(text, prefix_of(request, stop), emit, stop);
  slot_.read_ahead(text, is_by_tokens(request), emit, stop);
  slot_.begin_reply(text, secrets_->mask(text) == text);
  if (!is_by_tokens(request)) return chat_.complete(limited, emit, stop);
  return complete_by_tokens(limited, slot_.encode(text, true, stop), emit, stop);
}

Reply LlamaProvider::complete_by_tokens(const Request& request, TokenIds prompt,
                                        const EventSink& emit, const std::stop_token& stop) {
  Json body = {{"prompt", prompt},
               {"grammar", request.grammar},
               {"max_tokens", request.max_output_tokens.value_or(-1)},
               {"temperature", chat_endpoint_.quirks.temperature.value_or(0)}};
  for (const Json& patch : chat_endpoint_.extra_bodies) body.merge_patch(patch);
  vary_sampling(request, body);
  Completion completion = slot_.client().complete(std::move(body), emit, stop);
  std::ranges::copy(completion.tokens, std::back_inserter(prompt));
  slot_.end_reply(completion.text, completion.tokens.empty() ? TokenIds() : std::move(prompt));
  return {{Role::assistant, {Text{std::move(completion.text)}}, chat_endpoint_.model},
          completion.is_cut_off ? Reply::Ending::truncated : Reply::Ending::complete,
          completion.usage};
}

}  // namespace tenon
