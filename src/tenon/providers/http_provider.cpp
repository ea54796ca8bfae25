#include "tenon/providers/http_provider.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/fd.hpp"
#include "tenon/os/sse.hpp"
#include "tenon/providers/service_error.hpp"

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
    Reply reply = reader_.finish();
    if (reader_.is_complete()) return reply;
    if (!has_events_ || !endpoint_.quirks.cuts_repetition) throw_unfinished();
    reply.ending = Reply::Ending::truncated;
    return reply;
  }

 private:
  void read_event(std::string_view data) {
    has_events_ = true;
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
    reader_.read(event);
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
  bool has_ended_ = false;
};

}  // namespace

HttpProvider::HttpProvider(Endpoint endpoint, const Environment& environment)
    : endpoint_(std::move(endpoint)), format_(wire_format(endpoint_.api)), client_(environment) {}

Reply HttpProvider::complete(const Request& request, const EventSink& emit,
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
  return complete(request, emit, stop);
}

Reply HttpProvider::complete_across_pauses(const Request& request, const EventSink& emit,
                                           const std::stop_token& stop) {
  Reply whole{{Role::assistant, {}, endpoint_.model}};
  std::optional<Request> resumed;
  for (int pauses = 0; pauses <= kMaxPauses; ++pauses) {
    const std::unique_ptr<ReplyReader> reader = format_.reader(emit);
    Reply part = stream(resumed ? *resumed : request, *reader, stop);
    std::ranges::move(part.message.blocks, std::back_inserter(whole.message.blocks));
    whole.other_usage += std::exchange(whole.usage, part.usage);
    whole.ending = part.ending;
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
  HttpRequest& http = writer_.write(request);
  try {
    const HttpResponse response = client_.send(http, stop, [&](long, std::string_view bytes) {
      body.feed(bytes);
      if (reader.is_complete())
        http.max_silence = std::chrono::seconds(2);  // Only the usage remains.
    });
    if (!response.ok()) throw_service_error(response, endpoint_);
  } catch (const TransientError& error) {
    if (error.kind() != ErrorKind::network || !reader.is_complete()) throw;
  }
  return body.finish();
}

}  // namespace tenon
