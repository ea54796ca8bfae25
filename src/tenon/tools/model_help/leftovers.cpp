#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/tools/model_help/model_help.hpp"

namespace tenon {
namespace {

bool is_identifier_character(char c) {
  return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

std::vector<std::string_view> names_in(std::string_view text) {
  std::vector<std::string_view> names;
  for (const auto* at = text.begin();
       (at = std::find_if(at, text.end(), is_identifier_character)) != text.end();) {
    const auto* end = std::find_if_not(at, text.end(), is_identifier_character);
    names.emplace_back(std::exchange(at, end), end);
  }
  return names;
}

/// "" unless the texts differ in just one name, which is no value.
std::string_view replaced_name(std::string_view old_text, std::string_view new_text) {
  const std::vector<std::string_view> before = names_in(old_text);
  std::vector<std::string_view> after = names_in(new_text);
  const auto [was, now] = std::ranges::mismatch(before, after);
  if (was == before.end() || now == after.end()) return "";
  std::ranges::replace(after, std::string_view(*now), *was);
  const std::string lower = ascii_lower(*was);
  const bool is_value = std::isdigit(lower.front()) != 0 || lower == "true" || lower == "false";
  return before == after && !is_value && lower.size() > 2 ? *was : "";
}

}  // namespace

std::string leftover_note(std::string_view old_text, std::string_view new_text,
                          std::string_view text) {
  constexpr std::size_t kMaxShown = 3;
  const std::string_view name = replaced_name(old_text, new_text);
  if (name.empty()) return "";
  std::vector<std::string> shown;
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (!contains(line, name) || std::ranges::count(names_in(line), name) == 0) continue;
    shown.push_back(fmt::format("{}: {}", number, abbreviate(trim(line), 120)));
    if (shown.size() == kMaxShown) break;
  }
  return shown.empty() ? ""
                       : fmt::format("{} is still in this file:\n{}\n", name, join(shown, "\n"));
}

}  // namespace tenon
