#include "tenon/providers/wire/wire.hpp"

#include <fmt/format.h>

#include <array>

namespace tenon {

WireFormat wire_format(std::string_view name) {
  constexpr std::array kFormats = {WireFormat{"chat", write_chat, chat_reader},
                                   WireFormat{"messages", write_messages, messages_reader},
                                   WireFormat{"responses", write_responses, responses_reader}};
  const auto* found = std::ranges::find(kFormats, name, &WireFormat::name);
  if (found != kFormats.end()) return *found;
  throw Error(ErrorKind::config,
              fmt::format("There is no API \"{}\". Use chat, messages or responses.", name));
}

}  // namespace tenon
