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

/// In lower case, with `_` between the words of "github.token" or "nexusPwd".
std::string with_underscores(std::string_view name) {
  std::string words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is_upper_letter(name[at]) && is_lower_letter(name[at - 1])) words += '_';
    words += name[at] == '-' || name[at] == '.' ? '_' : name[at];
  }
  return ascii_lower(words);
}

/// Of "user:password@" at the start. People leave slashes in passwords unescaped.
std::size_t login_size(std::string_view url) {
  const std::string_view authority = url.substr(0, url.find('/'));
  const std::size_t colon = authority.rfind(':');
  const bool has_port = colon == std::string_view::npos || authority.ends_with(']') ||
                        std::ranges::all_of(authority.substr(colon + 1), is_ascii_digit);
  return (has_port || contains(authority, "@") ? authority : url.substr(0, url.find(',')))
             .rfind('@') +
         1;
}

/// Some indexes have the token in their path. The URL stays, so that no other index is used.
std::string without_path_tokens(std::string_view url) {
  constexpr std::size_t kShortestCondaToken = 20;
  std::vector<std::string_view> parts = split(url, '/');
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (looks_generated(parts[i]) ||
        (parts[i - 1] == "t" && parts[i].size() >= kShortestCondaToken))
      parts[i] = "hidden-by-tenon";
  }
  return join(parts, "/");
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
      const std::string rest = text.substr(at, text.find_first_of(" \t\r\n\"'<", at) - at);
      text.replace(at, rest.size(), without_path_tokens(rest.substr(login_size(rest))));
    }
  }
  return text;
}

bool looks_secret(std::string_view name, std::string_view value) {
  // git refuses to run if GIT_CONFIG_COUNT promises a GIT_CONFIG_KEY_n that is not there.
  if (name == "PWD" || name.starts_with("GIT_CONFIG_KEY_")) return false;
  const std::string words = with_underscores(name);
  return std::ranges::any_of(split(words, '_'), is_secret_word) || !url_password(value).empty();
}

bool names_secret(std::string_view name) {
  constexpr std::string_view kDescriptive =
      " algorithm audience backend dir domain enabled expiry field file header host issuer length "
      "lifetime method minutes mode model name param path port prefix provider region scope "
      "seconds timeout ttl type uri url ";
  const std::string words = with_underscores(name);
  return looks_secret(name, "") &&
         !contains(kDescriptive, " " + words.substr(words.rfind('_') + 1) + " ");
}

bool has_token(std::string_view text) {
  constexpr std::string_view kSeparators = " \t\r\n=:\"'`<>,;()";
  constexpr std::array kStarts = {"ghp_", "gho_", "ghs_", "github_pat_", "glpat-",
                                  "sqp_", "sqa_", "squ_", "pypi-Ag"};
  for (auto at = text.find_first_not_of(kSeparators); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(kSeparators, at);
    const std::string_view word = text.substr(at, end - at);
    if (looks_generated(word) ||
        std::ranges::any_of(kStarts, [&](auto start) { return word.starts_with(start); }))
      return true;
    at = text.find_first_not_of(kSeparators, end);
  }
  return false;
}

bool is_ordinary_word(std::string_view value) {
  constexpr std::size_t kMaxDigits = 10;
  constexpr std::size_t kMaxLetters = 14;
  if (contains(" change-me change_me replace-me replace_me ", " " + ascii_lower(value) + " "))
    return true;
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
