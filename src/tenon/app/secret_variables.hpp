// Which environment variables are kept from commands and out of results. Pure, but for a look at
// whether a value names a file.
#pragma once

#include "tenon/core/secrets.hpp"
#include "tenon/os/environment.hpp"

namespace tenon {

/// By its name (API_KEY, GITHUB_TOKEN, PGPASSWORD), or because it is a URL with a password.
bool looks_secret(std::string_view name, std::string_view value);

Secrets secrets_in(const Environment& environment);
Environment without_secrets(Environment environment);

}  // namespace tenon
