// Tells secrets from ordinary text, by a name or by a value's form. Pure.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// The password in "scheme://user:password@host", or "".
std::string_view url_password(std::string_view value);

/// Removes "user:password@", "token@" and tokens in the path from each http or https URL in `text`.
std::string without_url_credentials(std::string text);

/// By its name (API_KEY, github.token, PGPASSWORD), or because it is a URL with a password.
bool looks_secret(std::string_view name, std::string_view value);

/// Like looks_secret, but false for a setting about a secret, such as TOKEN_TYPE or AUTH_PORT.
bool names_secret(std::string_view name);

/// Whether a word in the text looks generated, or starts like a well-known kind of token.
bool has_token(std::string_view text);

/// A word such as "postgres", or a small or round number. As a password it hides nothing, and
/// masking it would damage source code.
bool is_ordinary_word(std::string_view value);

/// Long, with letters and digits mixed as in a generated key.
bool looks_generated(std::string_view value);

}  // namespace tenon
