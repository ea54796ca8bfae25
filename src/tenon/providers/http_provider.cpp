#include "tenon/providers/http_provider.hpp"

#include <fmt/format.h>

#include "tenon/core/secrets.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/sse.hpp"
#include "tenon/providers/service_error.hpp"

namespace tenon {
namespace {

void read_event(std::string_view data, ReplyReader& reader) {
  if (is_blank(data) || trim(data) == "[DONE]") return;
  const std::optional<Json> event = try_parse_json(make_valid_utf8(data));
  if (!event) {
    throw Error(ErrorKind::provider,
                fmt::format("The model's service sent an event that is not JSON: {}\nTry again.",
                            abbreviate(make_valid_utf8(data), 200)));
  }
  if (!member(*event, "error").is_null()) throw service_error(200, data);
  reader.read(*event);
}

Error unfinished_reply(bool streamed, std::string_view start) {
  if (streamed) {
    return {ErrorKind::network, "The model's reply broke off before its end. Try again."};
  }
  if (!member(try_parse_json(start).value_or(Json()), "error").is_null()) {
    return service_error(200, start);
  }
  return {ErrorKind::provider,
          fmt::format("The server did not stream a reply. It sent: {}\nCheck --base-url and --api.",
                      abbreviate(make_valid_utf8(trim(start)), 200))};
}

}  // namespace

HttpProvider::HttpProvider(Endpoint endpoint, const Environment& environment)
    : endpoint_(std::move(endpoint)), format_(wire_format(endpoint_.api)), client_(environment) {}

Reply HttpProvider::complete(const Request& request, const EventSink& emit,
                             const std::stop_token& stop) {
  try {
    return stream(request, emit, stop);
  } catch (const Error& error) {  // Some services quote a bad key back.
    Secrets secrets;
    secrets.add(endpoint_.key);
    throw Error(error.kind(), secrets.mask(error.what()));
  }
}

Reply HttpProvider::stream(const Request& request, const EventSink& emit,
                           const std::stop_token& stop) {
  constexpr std::size_t kKeptStart = 4096;
  const std::unique_ptr<ReplyReader> reader = format_.reader(emit);
  bool streamed = false;
  SseParser events([&](std::string_view data) {
    streamed = true;
    read_event(data, *reader);
  });
  std::string start;
  std::size_t received = 0;
  const auto on_body = [&](long /*status*/, std::string_view bytes) {
    start += bytes.substr(0, kKeptStart - start.size());
    received += bytes.size();
    if (received > kMaxStreamBytes) {
      throw Error(ErrorKind::provider, fmt::format("The model's reply passed {} without ending.",
                                                   human_size(kMaxStreamBytes)));
    }
    events.feed(bytes);
  };

  HttpRequest http = format_.write(endpoint_, request);
  http.max_silence = endpoint_.quirks.max_silence;
  const HttpResponse response = client_.send(http, stop, on_body);
  if (!response.ok()) throw service_error(response.status, response.body);
  events.finish();
  Reply reply = reader->finish();
  if (reader->is_whole()) return reply;
  if (!streamed || !endpoint_.quirks.cuts_repetition) throw unfinished_reply(streamed, start);
  reply.ending = Reply::Ending::truncated;
  return reply;
}

}  // namespace tenon
