#include "tenon/sandbox/guarded_names.hpp"

#include <algorithm>
#include <string>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using Affixes = std::initializer_list<std::string_view>;

bool ends_with_any(std::string_view name, Affixes endings) {
  return std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
}

bool is_dotenv_name(std::string_view name) {
  if (!name.ends_with(".env") && !name.starts_with(".env.") && !name.starts_with(".env-") &&
      !name.starts_with(".env_"))
    return false;
  const Affixes samples = {"example", "sample", "template", "dist"};
  return std::ranges::none_of(samples, [&](auto sample) { return contains(name, sample); });
}

std::string_view without_backup_ending(std::string_view name) {
  for (const std::string_view ending : {"~", ".bak", ".backup", ".old", ".orig", ".save"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return name;
}

bool is_ssh_key_name(std::string_view name) {
  const Affixes starts = {"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"};
  return !contains(name, ".") &&
         std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

bool is_git_name(std::string_view name) { return name.size() == 4 && ascii_lower(name) == ".git"; }

bool is_read_only_name(std::string_view name) {
  if (!name.starts_with('.')) return false;
  const std::string lower = ascii_lower(name);
  return lower == ".git" || lower == ".tenon" || lower == ".mcp.json";
}

SecretLikelihood secret_likelihood(std::string_view path) {
  const std::string name(without_backup_ending(ascii_lower(path.substr(path.rfind('/') + 1))));
  if (is_dotenv_name(name) || is_ssh_key_name(name) ||
      ends_with_any(name, {".p12", ".pfx", ".ppk", ".jks"})) {
    return SecretLikelihood::certain;
  }
  if (ends_with_any(name, {".pem", ".key"})) return SecretLikelihood::likely;
  const Affixes parts = {"key", "secret", "credential", "account", "_rsa", "_ecdsa", "_ed25519"};
  const bool hints = std::ranges::any_of(parts, [&](auto part) { return contains(name, part); }) ||
                     name.starts_with("id_") || ends_with_any(name, {".p8", ".asc"});
  return hints || contains(path, ".ssh/") ? SecretLikelihood::possible : SecretLikelihood::none;
}

bool is_secret(SecretLikelihood likelihood, std::string_view first_bytes) {
  if (likelihood == SecretLikelihood::certain) return true;
  if (likelihood == SecretLikelihood::likely) {
    return contains(first_bytes, "PRIVATE KEY") || !contains(first_bytes, "-----BEGIN ");
  }
  const std::string_view start = trim(without_bom(first_bytes));
  if (start.starts_with('{'))
    return contains(start, R"("private_key": "-----BEGIN )");  // A Google service account key.
  return start.starts_with("-----BEGIN ") &&
         contains(start.substr(0, start.find('\n')), "PRIVATE KEY");
}

}  // namespace tenon
