#include "tenon/providers/wire/wire.hpp"

#include <array>

#include "tenon/core/make_error.hpp"

namespace tenon {

WireFormat wire_format(std::string_view name) {
  constexpr std::array kFormats = {
      WireFormat{"chat", chat_envelope, "messages", chat_items, chat_reader},
      WireFormat{"messages", messages_envelope, "messages", messages_items, messages_reader},
      WireFormat{"responses", responses_envelope, "input", responses_items, responses_reader}};
  const auto* found = std::ranges::find(kFormats, name, &WireFormat::name);
  if (found != kFormats.end()) return *found;
  throw config_error("There is no API \"{}\". Use chat, messages or responses.", name);
}

}  // namespace tenon
