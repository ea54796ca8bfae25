#include "support.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "tenon/core/text.hpp"
#include "tenon/providers/wire/request_writer.hpp"

namespace tenon::fuzz {
namespace {

template <class Head>
std::vector<std::string_view> short_pieces(std::string_view text, Head head) {
  constexpr std::size_t kLongest = 9;
  std::minstd_rand sizes(text.size());
  std::vector<std::string_view> pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size()))
    pieces.push_back(head(text, 1 + sizes() % kLongest));
  return pieces;
}

std::string all_text_in(const Block& block) {
  return std::visit(
      Overloaded{[](const Text& it) { return it.text + " " + it.wire_fields; },
                 [](const Reasoning& it) { return it.text + " " + it.field + " " + it.signature; },
                 [](const ToolCall& it) { return it.id + " " + it.name + " " + it.arguments; },
                 [](const ToolResult& it) { return it.call_id + " " + it.content; }},
      block);
}

}  // namespace

void require(bool holds, std::string_view property) {
  if (holds) return;
  fmt::print(stderr, "This does not hold: {}\n", property);
  std::abort();
}

std::vector<std::string_view> byte_pieces(std::string_view text) {
  return short_pieces(text,
                      [](std::string_view rest, std::size_t size) { return rest.substr(0, size); });
}

std::vector<std::string_view> character_pieces(std::string_view text) {
  return short_pieces(text, [](std::string_view rest, std::size_t size) {
    return head_bytes(rest, std::max(size, first_character(rest).size));
  });
}

std::string_view take_section(std::string_view& input) {
  constexpr std::string_view kDivider = "\n====\n";
  const std::string_view section = input.substr(0, input.find(kDivider));
  input.remove_prefix(std::min(input.size(), section.size() + kDivider.size()));
  return section;
}

EventSink collect_text(std::string& said) {
  return [&said](const Event& event) {
    if (const auto* thought = std::get_if<ReasoningEvent>(&event))
      require(is_valid_utf8(thought->text), "each fragment of reasoning is UTF-8");
    if (const auto* words = std::get_if<TextEvent>(&event)) {
      require(is_valid_utf8(words->text), "each fragment of text is UTF-8");
      said += words->text;
    }
  };
}

void require_valid_text(const Message& message) {
  for (const Block& block : message.blocks)
    require(is_valid_utf8(all_text_in(block)), "each block is UTF-8");
}

void require_sendable(const Request& request) {
  for (const char* api : {"chat", "messages", "responses"}) {
    const Endpoint endpoint{.base_url = "http://127.0.0.1", .model = "model", .api = api};
    require(RequestWriter(endpoint, wire_format(api)).write(request).json.has_value(),
            "a request has a body");
  }
}

}  // namespace tenon::fuzz
