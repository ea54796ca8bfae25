#include "tenon/providers/http_provider.hpp"

#include <fmt/format.h>

#include <array>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tokens.hpp"
#include "tenon/os/fd.hpp"
#include "tenon/os/sse.hpp"
#include "tenon/providers/refusals.hpp"
#include "tenon/providers/service_error.hpp"
#include "tenon/providers/wire/request_parts.hpp"

namespace tenon {
namespace {

/// Feeds a response's body to a reader, and enforces the size and time limits.
class ReplyStream {
 public:
  ReplyStream(const Endpoint& endpoint, ReplyReader& reader)
      : endpoint_(endpoint), reader_(reader) {}

  void feed(std::string_view bytes) {
    constexpr std::size_t kKeptStart = 4096;
    received_ += bytes.size();
    if (received_ > HttpProvider::kMaxStreamBytes || Clock::now() > deadline_) {
      throw task_error(ErrorKind::provider,
                       "The model's reply exceeded the limit of {} or {} hours without ending.",
                       human_size(HttpProvider::kMaxStreamBytes),
                       HttpProvider::kMaxReplyTime.count());
    }
    if (trim(start_).empty()) start_.clear();  // Blank lines are keep-alives.
    start_ += bytes.substr(0, kKeptStart - start_.size());
    events_.feed(bytes);
  }

  Reply finish() {
    has_ended_ = true;
    events_.finish();
    if (has_end_mark_ && !endpoint_.quirks.cuts_repetition) reader_.assume_complete();
    Reply reply = reader_.finish();
    reply.has_lost_call = endpoint_.quirks.hides_bad_calls && seems_to_have_lost_call(reply);
    if (reader_.is_complete()) return reply;
    if (!has_events_ || !endpoint_.quirks.cuts_repetition) throw_unfinished();
    reply.ending = Reply::Ending::truncated;
    return reply;
  }

 private:
  /// A parser's error after some text ends the stream with an empty event. A call that is cut off
  /// shows only in the count of tokens.
  bool seems_to_have_lost_call(const Reply& reply) const {
    if (!reader_.is_complete()) return was_last_event_empty_;
    return reply.ending == Reply::Ending::truncated &&
           reply.usage.output_tokens > 2 * estimate_tokens(reply.message) + 100;
  }

  void read_event(std::string_view data) {
    has_events_ = true;
    has_end_mark_ = has_end_mark_ || trim(data) == "[DONE]";
    if (is_blank(data) || trim(data) == "[DONE]") return;
    Json event;
    try {
      event = parse_json(make_valid_utf8(data));
    } catch (const JsonError& error) {
      if (has_ended_) return;  // The stream ended in the middle of this event.
      throw TransientError(
          ErrorKind::provider,
          fmt::format(
              "The model's service sent an event that is not JSON ({}): {}\nTry again later.",
              abbreviate(error.what(), 100), abbreviate(make_valid_utf8(data), 200)));
    }
    if (is_error_event(event)) throw_service_error({200, std::string(data)}, endpoint_);
    const std::size_t before = reader_.bytes_read();
    reader_.read(event);
    was_last_event_empty_ = reader_.bytes_read() == before;
  }

  [[noreturn]] void throw_unfinished() const {
    const std::string_view start = trim(start_);
    if (has_events_ || start.empty() || start.starts_with(':') || start.starts_with("event:")) {
      throw TransientError(ErrorKind::network,
                           "The model's reply was cut off before its end.\nTry again later.");
    }
    if (is_error_event(json_or_null(start))) {
      throw_service_error({200, start_}, endpoint_);
    }
    throw task_error(ErrorKind::provider,
                     "The server did not stream a reply. It sent: {}\nCheck --base-url and --api.",
                     abbreviate(make_valid_utf8(start), 200));
  }

  const Endpoint& endpoint_;
  ReplyReader& reader_;
  SseParser events_{[this](std::string_view data) { read_event(data); }};
  Deadline deadline_ = Clock::now() + HttpProvider::kMaxReplyTime;
  std::string start_;
  std::size_t received_ = 0;
  bool has_events_ = false;
  bool has_end_mark_ = false;
  bool was_last_event_empty_ = false;
  bool has_ended_ = false;
};

bool is_call_parser_error(const HttpResponse& response) {
  const std::string text = ascii_lower(response.body);
  return response.status == 500 &&
         std::ranges::any_of(std::array{"invalid character", "unexpected end of json",
                                        "cannot unmarshal", "tool call", "xml syntax error"},
                             [&](const char* sign) { return contains(text, sign); });
}

void restore_tool_names(Message& message, std::span<const ToolSpec> tools) {
  for (Block& block : message.blocks) {
    auto* call = std::get_if<ToolCall>(&block);
    if (call == nullptr || std::ranges::count(tools, call->name, &ToolSpec::name) > 0) continue;
    const auto tool = std::ranges::find(tools, call->name,
                                        [](const ToolSpec& one) { return wire_name(one.name); });
    if (tool != tools.end()) call->name = tool->name;
  }
}

}  // namespace

HttpProvider::HttpProvider(Endpoint endpoint, const Environment& environment,
                           std::shared_ptr<HttpClient> client)
    : client_(client ? std::move(client) : std::make_shared<HttpClient>(environment)) {
  use(std::move(endpoint));
}

void HttpProvider::use(Endpoint endpoint) {
  endpoint_ = std::move(endpoint);
  writer_ = std::make_unique<RequestWriter>(endpoint_, wire_format(endpoint_.api));
}

/// Undoes the changes to requests that did not fix the error. A context overflow shows that the
/// request was valid, so then only a lower output limit is undone.
void HttpProvider::undo_changes(const Endpoint& original, ErrorKind last_refusal) {
  Endpoint kept = last_refusal == ErrorKind::context ? endpoint_ : original;
  kept.output_limit = original.output_limit;
  use(std::move(kept));
}

Reply HttpProvider::complete(const Request& request, const EventSink& emit,
                             const std::stop_token& stop) {
  std::optional<Endpoint> original;
  std::exception_ptr missing_route;  // If both formats lack one, the first error says more.
  for (int changes = 0;; ++changes) {
    try {
      return complete_with_accepted_reasoning(request, emit, stop);
    } catch (const RequestRefused& refusal) {
      Endpoint changed = endpoint_;
      const auto notice = adapt_to_refusal(changed, request, refusal);
      if (!notice || changes == kMaxAdaptations) {
        undo_changes(original.value_or(endpoint_), refusal.kind());
        if (missing_route && refusal.lacks_route()) std::rethrow_exception(missing_route);
        throw;
      }
      if (refusal.lacks_route()) missing_route = std::current_exception();
      if (!original) original = endpoint_;
      use(std::move(changed));
      emit(*notice);
    }
  }
}

Reply HttpProvider::complete_with_accepted_reasoning(const Request& request, const EventSink& emit,
                                                     const std::stop_token& stop) {
  const auto is_rejected = [&](const Block& block) {
    const auto* thought = std::get_if<Reasoning>(&block);
    return thought != nullptr && rejected_signatures_.contains(thought->signature);
  };
  try {
    if (rejected_signatures_.empty()) return complete_across_pauses(request, emit, stop);
    Request stripped = request;
    for (std::size_t i = 0; i < request.messages.size(); ++i) {
      if (std::ranges::none_of(request.messages[i].blocks, is_rejected)) continue;
      std::erase_if(stripped.messages.edit(i).blocks, is_rejected);
    }
    return complete_across_pauses(stripped, emit, stop);
  } catch (const ReasoningRejected&) {
    const std::size_t known = rejected_signatures_.size();
    for (const Message& message : request.messages) {
      for (const Reasoning* thought : message.all<Reasoning>()) {
        if (!thought->signature.empty()) rejected_signatures_.insert(thought->signature);
      }
    }
    if (rejected_signatures_.size() == known) throw;
  }
  emit(NoticeEvent{NoticeEvent::Kind::retry,
                   "The service rejected the earlier reasoning. Retrying without it."});
  return complete_with_accepted_reasoning(request, emit, stop);
}

Reply HttpProvider::complete_across_pauses(const Request& request, const EventSink& emit,
                                           const std::stop_token& stop) {
  Reply whole{{Role::assistant, {}, endpoint_.model}};
  std::optional<Request> resumed;
  for (int pauses = 0; pauses <= kMaxPauses; ++pauses) {
    const std::unique_ptr<ReplyReader> reader = wire_format(endpoint_.api).reader(emit);
    Reply part = stream(resumed ? *resumed : request, *reader, stop);
    std::ranges::move(part.message.blocks, std::back_inserter(whole.message.blocks));
    whole.other_usage += std::exchange(whole.usage, part.usage);
    whole.ending = part.ending;
    whole.has_lost_call = part.has_lost_call;
    restore_tool_names(whole.message, request.tools);
    if (!reader->is_paused()) return whole;
    resumed = request;
    resumed->messages.push_back(whole.message);
  }
  throw task_error(ErrorKind::provider,
                   "The service paused one reply more than {} times. Try again.", kMaxPauses);
}

Reply HttpProvider::stream(const Request& request, ReplyReader& reader,
                           const std::stop_token& stop) {
  ReplyStream body(endpoint_, reader);
  HttpRequest& http = writer_->write(request);
  try {
    const HttpResponse response = client_->send(http, stop, [&](long, std::string_view bytes) {
      body.feed(bytes);
      if (reader.is_complete())
        http.max_silence = std::chrono::seconds(2);  // Only the usage remains.
    });
    if (endpoint_.quirks.hides_bad_calls && sends_tools(endpoint_, request) &&
        is_call_parser_error(response))
      return {.ending = Reply::Ending::truncated, .has_lost_call = true};
    if (!response.ok()) throw_service_error(response, endpoint_);
  } catch (const TransientError& error) {
    if (error.kind() != ErrorKind::network || !reader.is_complete()) throw;
  }
  return body.finish();
}

}  // namespace tenon
