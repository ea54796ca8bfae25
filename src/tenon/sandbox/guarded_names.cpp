#include "tenon/sandbox/guarded_names.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "tenon/core/secret_text.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using Affixes = std::initializer_list<std::string_view>;

// A name that can belong to a secret has a part from one of these lists. A new list must be added
// to `kTrigrams` too.
constexpr auto kCredentialFiles =
    std::to_array<std::string_view>({".netrc",
                                     "_netrc",
                                     ".git-credentials",
                                     ".pypirc",
                                     ".pgpass",
                                     ".my.cnf",
                                     ".dockercfg",
                                     ".vault-token",
                                     ".s3cfg",
                                     ".boto",
                                     ".terraformrc",
                                     "credentials.tfrc.json",
                                     "application_default_credentials.json",
                                     ".aws/credentials",
                                     ".docker/config.json",
                                     ".kube/config",
                                     ".cargo/credentials",
                                     ".cargo/credentials.toml",
                                     ".gem/credentials",
                                     ".composer/auth.json",
                                     ".config/gh/hosts.yml",
                                     ".config/git/credentials"});
constexpr auto kKeyStoreEndings = std::to_array<std::string_view>({".p12", ".pfx", ".ppk", ".jks"});
constexpr auto kMixedFiles = std::to_array<std::string_view>(
    {".npmrc", ".yarnrc", ".yarnrc.yml", "pip.conf", ".condarc", ".envrc"});
constexpr auto kKeyEndings = std::to_array<std::string_view>({".pem", ".key"});
constexpr auto kHintEndings = std::to_array<std::string_view>({".p8", ".asc"});
constexpr auto kHintWords = std::to_array<std::string_view>(
    {"key", "secret", "credential", "account", "_rsa", "_ecdsa", "_ed25519"});
constexpr auto kPartsInCode = std::to_array<std::string_view>({".env", "id_", ".aws/config"});

using Parts = std::span<const std::string_view>;

/// Shifts a byte into a hash of the last three. It is the same for both cases of a letter.
constexpr unsigned next_trigram(unsigned trigram, char byte) {
  return (trigram << 5U | (static_cast<unsigned char>(byte) & 31U)) & 0x7FFFU;
}

/// The hashes of the first three bytes of each part's file name.
constexpr auto kTrigrams = [] {
  std::array<bool, 0x8000> is_known{};
  for (const Parts parts :
       std::initializer_list<Parts>{kCredentialFiles, kKeyStoreEndings, kMixedFiles, kKeyEndings,
                                    kHintEndings, kHintWords, kPartsInCode}) {
    for (const std::string_view part : parts) {
      unsigned trigram = 0;
      for (const char byte : part.substr(part.rfind('/') + 1, 3))
        trigram = next_trigram(trigram, byte);
      is_known.at(trigram) = true;
    }
  }
  return is_known;
}();

/// Every name in a workspace is judged, and this rules out most of them in one pass.
bool may_have_known_part(std::string_view name) {
  unsigned trigram = 0;
  return std::ranges::any_of(
      name, [&](char byte) { return kTrigrams[trigram = next_trigram(trigram, byte)]; });
}

bool ends_with_any(std::string_view name, Parts endings) {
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
  return name.starts_with("id_") && !contains(name, ".") &&
         std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

/// `name` is the end of `path`, in lower case and without a backup's ending.
bool is_credential_file(std::string_view path, std::string_view name) {
  const auto may_match = [&](std::string_view known) { return known.ends_with(name); };
  if (std::ranges::none_of(credential_file_names(), may_match)) return false;  // It is quicker.
  const std::string whole = "/" + std::string(without_backup_ending(ascii_lower(path)));
  return std::ranges::any_of(credential_file_names(), [&](std::string_view known) {
    return whole.ends_with(known) && whole[whole.size() - known.size() - 1] == '/';
  });
}

SecretLikelihood likelihood_by_name(std::string_view path) {
  const std::string lower = ascii_lower(path.substr(path.rfind('/') + 1));
  const std::string_view name = without_backup_ending(lower);
  if (is_dotenv_name(name) || is_ssh_key_name(name) || is_credential_file(path, name) ||
      ends_with_any(name, kKeyStoreEndings))
    return SecretLikelihood::certain;
  if (std::ranges::count(kMixedFiles, name) > 0 || path.ends_with(".aws/config"))
    return SecretLikelihood::mixed;
  if (ends_with_any(name, kKeyEndings)) return SecretLikelihood::likely;
  const bool hints =
      std::ranges::any_of(kHintWords, [&](auto word) { return contains(name, word); }) ||
      name.starts_with("id_") || ends_with_any(name, kHintEndings);
  return hints ? SecretLikelihood::possible : SecretLikelihood::none;
}

/// `${NAME}`, `$(command)` or `$NAME`. A password may start with a dollar sign too.
bool is_reference(std::string_view value) {
  const std::size_t end = value.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", 1);
  return value.starts_with("${") || value.starts_with("$(") ||
         (value.starts_with('$') &&
          (end == std::string_view::npos || contains(" \t\r\n\"'/", value.substr(end, 1))));
}

bool has_url_with_credentials(std::string_view line) {
  for (auto at = line.find("://"); at != std::string_view::npos; at = line.find("://", at + 1)) {
    const std::string_view authority = line.substr(at + 3, line.find('/', at + 3) - at - 3);
    const std::string_view user = authority.substr(0, authority.rfind('@'));
    if (user != authority && !is_reference(user.substr(user.find(':') + 1))) return true;
  }
  return false;
}

/// What follows each key that names a secret. It is empty if the value is on later lines.
std::vector<std::string_view> secret_values(std::string_view line) {
  const std::string lower = ascii_lower(line);
  std::vector<std::string_view> values;
  if (trim(lower).starts_with('@') && contains(lower, ":registry"))
    return values;  // Any scope's name.
  for (const std::string_view word : {"token", "passw", "_pass", "secret", "_auth", "authident",
                                      "_key", "apikey", "private key"}) {
    for (auto at = lower.find(word); at != std::string::npos; at = lower.find(word, at + 1)) {
      if (std::string_view(lower).substr(at).starts_with("tokeni")) continue;  // A tokenizer.
      const std::size_t value =
          lower.find_first_not_of("=: \t\r\n\"'|>", lower.find_first_of("=: \t", at));
      values.push_back(line.substr(std::min(value, line.size())));
    }
  }
  return values;
}

/// `*.key` is also the name of slides, translations, licences and lists of words.
bool has_form_of_key(std::string_view bytes) {
  if (contains(bytes, "PRIVATE KEY") || contains(bytes, "Static key") ||
      contains(bytes, "SECRET-KEY-") || contains(bytes, "secret \""))
    return true;
  if (contains(bytes, "-----BEGIN ") || bytes.starts_with("PK\3\4")) return false;
  constexpr std::size_t kMaxRawKeyBytes = 8192;
  if (!is_valid_utf8(head_bytes(bytes, 100)) || bytes.find('\0') != std::string_view::npos)
    return bytes.size() <= kMaxRawKeyBytes;
  const std::vector<std::string_view> lines = split_lines(trim(bytes));
  if (lines.size() == 1 && !contains(lines[0], " ")) return !is_ordinary_word(lines[0]);
  return std::ranges::any_of(lines, [](std::string_view line) {
    return looks_generated(trim(line.substr(trim(line).find_last_of(" \t") + 1)));
  });
}

}  // namespace

bool is_dotenv_path(std::string_view path) {
  return is_dotenv_name(without_backup_ending(ascii_lower(path.substr(path.rfind('/') + 1))));
}

bool is_in_dependency_folder(std::string_view path) {
  const std::string whole = "/" + std::string(path);
  const Affixes folders = {
      "/node_modules/", "/site-packages/",   "/dist-packages/", "/vendor/", "/bower_components/",
      "/.yarn/cache/",  "/.yarn/unplugged/", "/_deps/",         "/Pods/",   "/pkg/mod/",
      "/.pixi/envs/"};
  return std::ranges::any_of(folders, [&](auto folder) { return contains(whole, folder); });
}

std::span<const std::string_view> credential_file_names() { return kCredentialFiles; }

bool is_secret_by_folder(std::string_view path) {
  return secret_likelihood(path) != secret_likelihood(path.substr(path.rfind('/') + 1));
}

std::string without_secret_lines(std::string_view text) {
  std::string kept;
  bool is_in_key = false;
  std::size_t block_indent = std::string_view::npos;  // Of a key whose value is on the next lines.
  for (const std::string_view line : split_lines(text)) {
    const std::size_t indent = line.size() - trim_start(line).size();
    if (block_indent != std::string_view::npos && indent > block_indent) continue;
    const std::vector<std::string_view> values = secret_values(line);
    const bool opens_block = std::ranges::count(values, "") > 0 && !trim(line).starts_with('#') &&
                             !trim(line).starts_with('[');
    block_indent = opens_block ? indent : std::string_view::npos;
    const bool is_literal = std::ranges::any_of(
        values, [](auto value) { return !value.empty() && !is_reference(value); });
    if (!is_in_key && !is_literal && !has_url_with_credentials(line)) kept += line;
    is_in_key = (is_in_key || contains(line, "PRIVATE KEY-----")) && !contains(line, "-----END");
  }
  return kept;
}

bool is_git_name(std::string_view name) { return name.size() == 4 && ascii_lower(name) == ".git"; }

bool is_git_reference(std::string_view path, std::string_view first_bytes) {
  const std::size_t digits = first_bytes.find_first_not_of("0123456789abcdef");
  return contains(path, ".git/") && contains(path, "/refs/") && (digits == 40 || digits == 64);
}

bool is_read_only_name(std::string_view name) {
  if (!name.starts_with('.')) return false;
  const std::string lower = ascii_lower(name);
  return lower == ".git" || lower == ".tenon" || lower == ".mcp.json";
}

SecretLikelihood secret_likelihood(std::string_view path) {
  const std::size_t name_start = path.rfind('/') + 1;
  const SecretLikelihood by_name = may_have_known_part(path.substr(name_start))
                                       ? likelihood_by_name(path)
                                       : SecretLikelihood::none;
  if (by_name != SecretLikelihood::none) return by_name;
  return contains(path.substr(0, name_start), ".ssh/") ? SecretLikelihood::possible : by_name;
}

bool is_secret(SecretLikelihood likelihood, std::string_view first_bytes) {
  if (likelihood == SecretLikelihood::certain) return true;
  if (likelihood == SecretLikelihood::mixed)  // UTF-16 has NULs, and its lines can't be judged.
    return first_bytes.find('\0') != std::string_view::npos ||
           without_secret_lines(first_bytes).size() != first_bytes.size();
  if (likelihood == SecretLikelihood::likely) {
    return has_form_of_key(without_bom(first_bytes));
  }
  const std::string_view start = trim(without_bom(first_bytes));
  if (start.starts_with('{'))
    return contains(start, R"("private_key": "-----BEGIN )");  // A Google service account key.
  return start.starts_with("-----BEGIN ") &&
         contains(start.substr(0, start.find('\n')), "PRIVATE KEY");
}

}  // namespace tenon
