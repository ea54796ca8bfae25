#include "tenon/core/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <memory>
#include <span>

namespace tenon {
namespace {

constexpr std::size_t kMaxContinuationBytes = 3;
constexpr std::string_view kSpaces = " \t\r\n";

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t ascii_prefix_size(std::string_view text) {
  const auto* end =
      std::find_if(text.begin(), text.end(), [](unsigned char c) { return c >= 0x80U; });
  return static_cast<std::size_t>(end - text.begin());
}

std::size_t valid_prefix_size(std::string_view text) {
  std::size_t size = 0;
  while ((size += ascii_prefix_size(text.substr(size))) < text.size()) {
    const Character character = first_character(text.substr(size));
    if (!character.valid) break;
    size += character.size;
  }
  return size;
}

bool is_space(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  return (code >= '\t' && code <= '\r') || (code >= 0x1C && code <= 0x1F) || code == 0x85 ||
         category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80U) return {lead, 1, true};
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (size <= 0) return {0xFFFD, 1, false};
  return {static_cast<char32_t>(code), static_cast<std::size_t>(size), true};
}

bool is_ascii(std::string_view text) { return ascii_prefix_size(text) == text.size(); }

bool is_valid_utf8(std::string_view text) { return valid_prefix_size(text) == text.size(); }

std::string make_valid_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  while (true) {
    const std::size_t size = valid_prefix_size(text);
    valid += text.substr(0, size);
    if (size == text.size()) return valid;
    valid += kReplacementMark;
    text.remove_prefix(size + 1);
  }
}

std::string_view head_bytes(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  std::size_t end = max_bytes;
  while (end > 0 && max_bytes - end < kMaxContinuationBytes && is_continuation(text[end])) --end;
  return text.substr(0, end);
}

std::string_view tail_bytes(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  text.remove_prefix(text.size() - max_bytes);
  for (std::size_t i = 0; i < kMaxContinuationBytes && !text.empty(); ++i) {
    if (is_continuation(text.front())) text.remove_prefix(1);
  }
  return text;
}

std::string abbreviate(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  return std::string(head_bytes(text, max_bytes)) + "...";
}

std::string keep_ends(std::string_view text, std::size_t max_bytes, std::string_view mark) {
  if (text.size() <= max_bytes) return std::string(text);
  const std::size_t room = max_bytes - std::min(max_bytes, mark.size());
  return fmt::format("{}{}{}", head_bytes(text, room - room / 4), mark, tail_bytes(text, room / 4));
}

bool is_blank(std::string_view text) {
  while (!text.empty()) {
    const Character character = first_character(text);
    if (!is_space(character.code)) return false;
    text.remove_prefix(character.size);
  }
  return true;
}

std::string_view trim_start(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(kSpaces)));
}

std::string_view trim(std::string_view text) {
  return trim_start(text.substr(0, text.find_last_not_of(kSpaces) + 1));
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with(kUtf8Bom) ? text.substr(kUtf8Bom.size()) : text;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

namespace {

std::string map_unicode(std::string_view text, int options, utf8proc_custom_func change = nullptr) {
  const std::string valid = make_valid_utf8(text);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map_custom(reinterpret_cast<const utf8proc_uint8_t*>(valid.data()),
                                        std::ssize(valid), &mapped,
                                        static_cast<utf8proc_option_t>(options), change, nullptr);
  const std::unique_ptr<void, void (*)(void*)> owned(mapped, std::free);
  if (size < 0) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size)};
}

}  // namespace

std::string fold_case(std::string_view text) {
  return is_ascii(text) ? ascii_lower(text)
                        : map_unicode(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE);
}

std::string visible_form(std::string_view text) {
  if (is_ascii(text) || !is_valid_utf8(text)) return std::string(text);
  return map_unicode(text, UTF8PROC_COMPOSE, [](utf8proc_int32_t code, void*) -> utf8proc_int32_t {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ? ' ' : code;
  });
}

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool has_word(std::string_view text, std::string_view word, bool (*joins)(char)) {
  const auto continues = [&](std::size_t at) {
    if (at >= text.size()) return false;
    const char c = text[at];
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           (joins != nullptr && joins(c));
  };
  for (auto at = text.find(word); !word.empty() && at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    if (!continues(at - 1) && !continues(at + word.size())) return true;
  }
  return false;
}

std::string fence_for(std::string_view code, std::size_t least) {
  std::size_t run = 0;
  for (const char c : code) least = std::max(least, (run = c == '`' ? run + 1 : 0) + 1);
  std::string fence(least, '`');
  return fence;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::string replaced;
  std::size_t copied = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, copied)) {
    replaced.append(text, copied, at - copied).append(to);
    copied = at + from.size();
  }
  text.replace(0, copied, replaced);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return lines;
}

bool is_in_list(std::string_view word, std::string_view words) {
  for (auto at = words.find(word); at != std::string_view::npos && !word.empty();
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

std::string shell_quote(std::string_view word) {
  const bool bare = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return c >= 0x80U || std::isalnum(c) != 0 ||
           contains("_-./:=,+@%", std::string(1, static_cast<char>(c)));
  });
  if (bare) return std::string(word);
  return fmt::format("'{}'", join(split(word, '\''), R"('\'')"));
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string human_size(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  if (size >= 1e6) return fmt::format("{:.0f} MB", size / 1e6);
  if (size >= 1e4) return fmt::format("{:.0f} kB", size / 1e3);
  return count_of(bytes, "byte");
}

std::string first_few(const std::vector<std::string>& items, std::size_t count) {
  const auto shown = std::span(items).first(std::min(count, items.size()));
  return fmt::format(
      "{}{}", join(shown, "; "),
      items.size() > count ? fmt::format("; and {} more", items.size() - count) : "");
}

std::pair<std::string_view, std::string_view> split_first_word(std::string_view text) {
  constexpr std::string_view kFullWidthSpace = "\u3000";
  const std::size_t end =
      std::min({text.find_first_of(" \t\n"), text.find(kFullWidthSpace), text.size()});
  std::string_view rest = text.substr(end);
  while (rest.starts_with(kFullWidthSpace)) rest.remove_prefix(kFullWidthSpace.size());
  return {text.substr(0, end), trim(rest)};
}

}  // namespace tenon
