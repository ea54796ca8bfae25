// What makes a file guarded, by its name and its first bytes. Pure; letter case is ignored, as some
// file systems ignore it.
#pragma once

#include <string_view>

namespace tenon {

bool is_git_name(std::string_view name);
bool is_read_only_name(std::string_view name);

enum class Suspicion {
  none,
  possible,  ///< Hidden if it starts as a private key does.
  likely,    ///< Hidden unless it is a certificate or a public key.
  certain,
};

Suspicion suspicion_of(std::string_view path);

bool is_secret(Suspicion suspicion, std::string_view first_bytes);

}  // namespace tenon
