#include "tenon/providers/local/window_guard.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

/// This is an upper bound: a token is at least one byte, and JSON adds more than a template does.
std::int64_t max_prompt_tokens(const Request& request) {
  constexpr std::size_t kTemplateAllowance = 512;
  return static_cast<std::int64_t>(to_text(chat_messages({}, request)).size() +
                                   to_text(chat_tools({}, request.tools)).size() +
                                   kTemplateAllowance);
}

}  // namespace

WindowGuard::WindowGuard(std::unique_ptr<Provider> inner, std::string server_url, std::string model,
                         std::int64_t window)
    : inner_(std::move(inner)),
      ollama_(std::move(server_url)),
      model_(std::move(model)),
      window_(window) {}

Request within_window(Request request, std::int64_t window,
                      const std::function<std::int64_t()>& count_tokens) {
  constexpr std::int64_t kMinReplyTokens = 32;
  const std::int64_t wanted =
      request.max_output_tokens.value_or(std::max(kMaxLocalReplyTokens, window / 4));
  std::int64_t room = window - max_prompt_tokens(request);
  try {
    if (room < wanted) room = window - count_tokens();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::context) throw;
    room = 0;
  }
  if (room < kMinReplyTokens) {
    throw task_error(ErrorKind::context,
                     "This does not fit the local model's context window of {} tokens. Shorten the "
                     "prompt, or raise --context-window.",
                     window);
  }
  request.max_output_tokens = std::min(wanted, room);
  return request;
}

Reply WindowGuard::complete(const Request& request, const EventSink& emit,
                            const std::stop_token& stop) {
  const auto read = [&] { return ollama_.count_tokens(model_, request, stop); };
  if (request.max_output_tokens != 0)
    return inner_->complete(within_window(request, window_, read), emit, stop);
  read();
  return {};
}

}  // namespace tenon
