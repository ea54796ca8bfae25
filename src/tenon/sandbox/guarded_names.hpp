// Decides from a file's name and first bytes whether it is guarded. The functions are pure. They
// ignore letter case, because some file systems do.
#pragma once

#include <string_view>

namespace tenon {

bool is_git_name(std::string_view name);
bool is_read_only_name(std::string_view name);

enum class SecretLikelihood {
  none,
  possible,  ///< Hidden if it starts like a private key.
  likely,    ///< Hidden unless it is a certificate or a public key.
  certain,
};

SecretLikelihood secret_likelihood(std::string_view path);

bool is_secret(SecretLikelihood likelihood, std::string_view first_bytes);

}  // namespace tenon
