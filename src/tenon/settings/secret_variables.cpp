#include "tenon/settings/secret_variables.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"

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

bool looks_secret(std::string_view name, std::string_view value) {
  const std::string lower = ascii_lower(name);
  // git refuses to run if GIT_CONFIG_COUNT promises a GIT_CONFIG_KEY_n that is not there.
  if (name == "PWD" || name.starts_with("GIT_CONFIG_KEY_")) return false;
  return std::ranges::any_of(split(lower, '_'), is_secret_word) || !url_password(value).empty();
}

std::vector<std::string> key_names_in(std::string_view text) {
  constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::vector<std::string> names;
  while (text.find_first_of(kLetters) != std::string_view::npos) {
    text.remove_prefix(text.find_first_of(kLetters));
    const std::string_view name = text.substr(0, text.find_first_not_of(kLetters));
    if (name.size() > 2 && looks_secret(name, "")) names.emplace_back(name);
    text.remove_prefix(name.size());
  }
  return names;
}

void add_secrets_in(const Environment& environment, Redactor& redactor) {
  for (const auto& [name, value] : environment) {
    if (!looks_secret(name, value)) continue;
    // Such as SSH_AUTH_SOCK: the secret is behind the path, and masking that would only confuse.
    if (value.starts_with('/') && path_exists(value)) continue;
    redactor.add(value);
    redactor.add(url_password(value));
  }
}

Environment without_secrets(Environment environment) {
  std::erase_if(environment, [](auto& item) { return looks_secret(item.first, item.second); });
  return environment;
}

}  // namespace tenon
