// Which environment variables are kept from commands and out of results. The only I/O is a check
// whether a value names a file.
#pragma once

#include "tenon/core/redactor.hpp"
#include "tenon/core/secret_text.hpp"
#include "tenon/os/environment.hpp"

namespace tenon {

/// The names in capitals in `text` that look like those of secret variables.
std::vector<std::string> key_names_in(std::string_view text);

void add_secrets_in(const Environment& environment, Redactor& redactor);
Environment without_secrets(Environment environment);

}  // namespace tenon
