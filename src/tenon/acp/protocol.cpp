#include "tenon/acp/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon::acp {

std::string required_string(const Json& object, std::string_view key) {
  if (!member(object, key).is_string())
    throw invalid_parameters(fmt::format("`{}` must be a string.", key));
  return string_member(object, key);
}

Json text_block(std::string_view text) { return {{"type", "text"}, {"text", text}}; }

std::string fenced(std::string_view text, std::string_view language) {
  return fmt::format("{0}{1}\n{2}{3}{0}", fence_for(text), language, text,
                     text.ends_with('\n') ? "" : "\n");
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (contains("\\`*[<", {&c, 1})) result += '\\';
    result += c;
  }
  return result;
}

std::string as_title(std::string_view text, std::size_t max_bytes) {
  std::string line = abbreviate(trim(text), max_bytes);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return line;
}

}  // namespace tenon::acp
