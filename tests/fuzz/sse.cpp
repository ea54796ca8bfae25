#include "tenon/os/sse.hpp"

#include "support.hpp"
#include "tenon/core/text.hpp"

namespace tenon::fuzz {
namespace {

std::vector<std::string> events_in(const std::vector<std::string_view>& pieces) {
  std::vector<std::string> events;
  SseParser parser([&](std::string_view data) { events.emplace_back(data); });
  for (const std::string_view piece : pieces) parser.feed(piece);
  parser.finish();
  return events;
}

std::string as_event(std::string_view data) {
  std::string event;
  for (const std::string_view line : split(data, '\n')) event.append("data: ").append(line) += '\n';
  return event + "\n";
}

}  // namespace

void sse(std::string_view input) {
  const std::vector<std::string> events = events_in({input});
  require(events == events_in(byte_pieces(input)), "the events don't depend on the pieces");
  for (const std::string& data : events) require(!contains(data, "\r"), "a CR ends a line");

  std::string data(input);
  std::erase(data, '\r');
  require(events_in({as_event(data)}) == std::vector{data}, "any data comes back as it was sent");
}

}  // namespace tenon::fuzz
