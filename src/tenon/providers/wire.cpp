#include "tenon/providers/wire.hpp"

#include <fmt/format.h>

namespace tenon {

WireFormat wire_format(std::string_view name) {
  if (name == "chat") return chat_format();
  if (name == "messages") return messages_format();
  throw Error(ErrorKind::config,
              fmt::format("This version of tenon does not speak the API \"{}\". Use --api chat or "
                          "--api messages.",
                          name));
}

}  // namespace tenon
