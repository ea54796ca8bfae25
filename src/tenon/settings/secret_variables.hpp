// Which environment variables are kept from commands and out of results. The only I/O is a check
// whether a value names a file.
#pragma once

#include "tenon/core/redactor.hpp"
#include "tenon/os/environment.hpp"

namespace tenon {

/// The password in "scheme://user:password@host", or "".
std::string_view url_password(std::string_view value);

/// By its name (API_KEY, GITHUB_TOKEN, PGPASSWORD), or because it is a URL with a password.
bool looks_secret(std::string_view name, std::string_view value);

/// The names in capitals in `text` that look like those of secret variables.
std::vector<std::string> key_names_in(std::string_view text);

void add_secrets_in(const Environment& environment, Redactor& redactor);
Environment without_secrets(Environment environment);

}  // namespace tenon
