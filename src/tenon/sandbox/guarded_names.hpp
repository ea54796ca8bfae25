// Decides from a file's name and first bytes whether it is guarded. The functions are pure. They
// ignore letter case, because some file systems do.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tenon {

bool is_git_name(std::string_view name);

/// For a branch, a tag or its log, whose name may look like a secret's: `.git/refs/heads/prod.env`.
bool is_git_reference(std::string_view path, std::string_view first_bytes);
bool is_read_only_name(std::string_view name);

bool is_dotenv_path(std::string_view path);

/// Whether a package manager has filled one of the path's folders.
bool is_in_dependency_folder(std::string_view path);

enum class SecretLikelihood {
  none,
  possible,  ///< Hidden if it starts like a private key.
  likely,    ///< Hidden if it has the form of a key.
  mixed,     ///< A file of settings. Hidden if one of its lines has a password or a token.
  certain,
};

SecretLikelihood secret_likelihood(std::string_view path);

bool is_secret(SecretLikelihood likelihood, std::string_view first_bytes);

/// The ends of the paths of well-known credential files, such as ".aws/credentials".
std::span<const std::string_view> credential_file_names();

/// Whether the name of the file's folder is part of the reason to hide it.
bool is_secret_by_folder(std::string_view path);

/// For a `mixed` file.
std::string without_secret_lines(std::string_view text);

}  // namespace tenon
