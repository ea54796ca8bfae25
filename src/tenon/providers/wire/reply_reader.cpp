#include "tenon/providers/wire/reply_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

[[noreturn]] void throw_reply_too_long(const std::string& limit) {
  throw task_error(ErrorKind::provider,
                   "The model's reply exceeded the limit of {} without ending. Set "
                   "--max-output-tokens, or use another model.",
                   limit);
}

/// An unknown reason counts as a normal ending. Gemini appends a detail after a colon.
Reply::Ending ending_for(const std::string& reason, bool has_output) {
  const auto among = [lower = ascii_lower(reason.substr(0, reason.find(':')))](
                         std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, lower) > 0;
  };
  if (among({"error", "abort", "network_error", "insufficient_system_resource",
             "schema_enforcement_failed"}) ||
      contains(ascii_lower(reason), "malformed_function_call")) {
    throw TransientError(ErrorKind::provider,
                         fmt::format("The model's service aborted the reply ({}).", reason));
  }
  if (among({"model_context_window_exceeded"}) && !has_output) {
    throw Error(ErrorKind::context,
                "The request filled the model's context window. Shorten the prompt.");
  }
  if (among({"length", "model_length", "max_tokens", "model_context_window_exceeded"})) {
    return Reply::Ending::truncated;
  }
  return among({"content_filter", "refusal", "sensitive"}) ? Reply::Ending::refused
                                                           : Reply::Ending::complete;
}

}  // namespace

Reply ReplyReader::finish() {
  Reply reply{.message = {Role::assistant, take_blocks()}, .usage = usage};
  reply.ending = ending_for(stop_reason, !reply.message.blocks.empty());
  return reply;
}

void ReplyReader::keep(std::string& kept, std::string_view more) {
  bytes_ += more.size();
  if (bytes_ > kMaxBytes) throw_reply_too_long(human_size(kMaxBytes));
  kept += more;
}

void ReplyReader::keep_text(std::string& kept, const std::string& more) {
  keep(kept, more);
  if (!more.empty()) emit_(TextEvent{more});
}

void ReplyReader::keep_reasoning(std::string& kept, const std::string& more) {
  keep(kept, more);
  if (!more.empty()) emit_(ReasoningEvent{more});
}

void ReplyReader::count_block() {
  if (++blocks_ > kMaxBlocks)
    throw_reply_too_long(fmt::format("{} calls and other parts", kMaxBlocks));
}

std::int64_t ReplyReader::token_count(const Json& counts, std::string_view name) {
  return std::clamp<std::int64_t>(integer_member(counts, name), 0, kMaxTokens);
}

}  // namespace tenon
