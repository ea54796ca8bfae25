#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon {

std::string to_base64(std::string_view bytes);

/// Allows line ends in the text. Returns nothing if it is not valid.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace tenon
