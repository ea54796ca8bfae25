#include "tenon/cli/printable.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

bool controls_terminal(char32_t code) {
  const bool control =
      (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
  const bool direction = code == 0x061C || code == 0x200E || code == 0x200F ||
                         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || direction;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character character = first_character(text);
    const auto code = static_cast<std::uint32_t>(character.code);
    if (!character.valid) {
      shown += kReplacementMark;
    } else if (!controls_terminal(character.code)) {
      shown += text.substr(0, character.size);
    } else if (!text.starts_with("\r\n")) {
      shown += code < 0x80 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
    text.remove_prefix(character.size);
  }
  return shown;
}

std::string one_line(std::string_view text, std::size_t max_bytes) {
  std::string line;
  for (const char c : trim(text)) {
    const bool space = c == ' ' || c == '\n' || c == '\t' || c == '\r';
    if (!space || !line.ends_with(' ')) line += space ? ' ' : c;
    if (line.size() > max_bytes) break;
  }
  return abbreviate(line, max_bytes);
}

}  // namespace tenon::cli
