#include "tenon/providers/repair/think_tags.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/text.hpp"
#include "tenon/providers/repair/text_calls.hpp"

namespace tenon {

std::size_t find_unquoted_think_end(std::string_view text) {
  using Marks = std::array<std::string_view, 7>;
  constexpr Marks kOpening = {"\"", "'", "“", "‘", "「", "<code>", "<pre>"};
  constexpr Marks kClosing = {"\"", "'", "”", "’", "」", "</code>", "</pre>"};
  std::string_view closing;  // The mark that ends the current quotation, if there is one.
  for (std::size_t at = 0; at < text.size(); at += std::max<std::size_t>(code_size(text, at), 1)) {
    const auto is_next = [&](std::string_view mark) { return text.substr(at).starts_with(mark); };
    if (!closing.empty()) {
      if (is_next(closing) || (closing == "'" && is_next("\n"))) closing = {};
      continue;
    }
    if (is_next(kThinkEnd)) return at;
    const bool follows_word = at > 0 && std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0;
    for (std::size_t i = 0; i < kOpening.size(); ++i) {
      if (is_next(kOpening[i]) && !(follows_word && is_next("'"))) closing = kClosing[i];
    }
  }
  return std::string_view::npos;
}

std::size_t find_implicit_think_end(std::string_view text) {
  const std::size_t at = text.find(kThinkEnd);
  if (at == std::string_view::npos || at != find_unquoted_think_end(text)) {
    return std::string_view::npos;
  }
  const std::string_view before = text.substr(0, at);
  const std::string_view after = text.substr(at + kThinkEnd.size());
  const auto ends_with = [](std::string_view part, std::initializer_list<std::string_view> ends) {
    return std::ranges::any_of(ends, [&](auto end) { return part.ends_with(end); });
  };
  const bool is_example = contains(before, kThinkStart) || ends_with(trim(before), {":", "："});
  const bool has_own_line = ends_with(before, {"\n", ". "}) && after.starts_with("\n\n");
  const bool is_between_sentences =
      (at == 0 ? is_ascii(after.substr(0, 1))
               : ends_with(before, {".", "!", "?", "。", "！", "？"})) &&
      after.find_first_of(" ,.;:)]\"'") != 0;
  return !is_example && (has_own_line || is_between_sentences) ? at : std::string_view::npos;
}

}  // namespace tenon
