#include "tenon/settings/secret_variables.hpp"

#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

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
