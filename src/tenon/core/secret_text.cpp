#include "tenon/core/secret_text.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

bool is_secret_word(std::string_view word) {
  constexpr std::array<std::string_view, 10> kEndings = {
      "key",    "keys",     "token",      "secret",      "secrets",
      "passwd", "password", "passphrase", "credentials", "credential"};
  constexpr std::array<std::string_view, 7> kWords = {"pass", "pwd",    "pat",    "auth",
                                                      "dsn",  "cookie", "webhook"};
  return std::ranges::count(kWords, word) > 0 ||
         std::ranges::any_of(kEndings, [&](auto ending) { return word.ends_with(ending); });
}

bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower_letter(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper_letter(char c) { return c >= 'A' && c <= 'Z'; }

bool is_pronounceable(std::string_view word) {
  constexpr int kMaxConsonants = 5;
  int consonants = 0;
  for (const char letter : ascii_lower(word)) {
    consonants = contains("aeiouy", {&letter, 1}) ? 0 : consonants + 1;
    if (consonants > kMaxConsonants) return false;
  }
  return true;
}

/// Not short, round like 86400000 or 16777216, or a pattern like 12345678.
bool is_random_number(std::string_view digits) {
  constexpr std::size_t kShortest = 8;
  return digits.size() >= kShortest && !digits.ends_with("00") &&
         (std::stoull(std::string(digits)) + 1) % 1024 > 1 &&
         !contains("01234567890 9876543210", digits) &&
         digits.find_first_not_of(digits.front()) != std::string_view::npos;
}

}  // namespace

std::string_view url_password(std::string_view value) {
  const std::size_t scheme = value.find("://");
  if (scheme == std::string_view::npos) return {};
  value.remove_prefix(scheme + 3);
  const std::string_view authority = value.substr(0, value.find('/'));
  const std::size_t colon = authority.find(':');
  const std::size_t at = authority.rfind('@');
  if (at == std::string_view::npos || colon >= at) return {};
  return authority.substr(colon + 1, at - colon - 1);
}

std::string without_url_credentials(std::string text) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    for (auto at = text.find(scheme); at != std::string::npos; at = text.find(scheme, at)) {
      at += scheme.size();
      const std::string_view rest = std::string_view(text).substr(at);
      const std::size_t user_end = rest.substr(0, rest.find_first_of("/ \t\r\n\"'<")).rfind('@');
      if (user_end != std::string_view::npos) text.erase(at, user_end + 1);
    }
  }
  return text;
}

bool looks_secret(std::string_view name, std::string_view value) {
  // git refuses to run if GIT_CONFIG_COUNT promises a GIT_CONFIG_KEY_n that is not there.
  if (name == "PWD" || name.starts_with("GIT_CONFIG_KEY_")) return false;
  const std::string lower = replace_all(replace_all(ascii_lower(name), "-", "_"), ".", "_");
  return std::ranges::any_of(split(lower, '_'), is_secret_word) || !url_password(value).empty();
}

bool is_ordinary_word(std::string_view value) {
  constexpr std::size_t kMaxDigits = 10;
  constexpr std::size_t kMaxLetters = 14;
  if (std::ranges::all_of(value, is_ascii_digit))
    return value.size() <= kMaxDigits && !is_random_number(value);
  const bool has_one_case = std::ranges::all_of(value, is_upper_letter) ||
                            ((is_lower_letter(value[0]) || is_upper_letter(value[0])) &&
                             std::ranges::all_of(value.substr(1), is_lower_letter));
  return has_one_case && value.size() <= kMaxLetters && is_pronounceable(value);
}

bool looks_generated(std::string_view value) {
  constexpr std::size_t kShortest = 16;
  constexpr int kFewestChanges = 3;
  if (value.starts_with('/') || value.find_first_of(" \t:@") != std::string_view::npos)
    return false;
  // A name such as "gpt-4o-mini-2024" changes between letters and digits only near its separators.
  std::size_t length = 0;
  int changes = 0;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (contains("-_./", value.substr(at, 1))) {
      length = 0;
      changes = 0;
    } else if (++length > 1 && is_ascii_digit(value[at]) != is_ascii_digit(value[at - 1])) {
      ++changes;
    }
    if (length >= kShortest && changes >= kFewestChanges) return true;
  }
  return false;
}

}  // namespace tenon
