// What commands see in place of a hidden file, and which of its values are masked. Pure.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// It replaces each value that is withheld, and shows that a text is a stand-in.
inline constexpr std::string_view kStandInMark = "hidden-by-tenon";

/// A stand-in that is too short for the mark has only these.
inline constexpr char kShortStandInByte = '~';

/// For a file that a rule hides. It has that size, and says nothing about the file.
std::string blank_stand_in(std::size_t size);

/// Keeps the keys, and values that can't be secret: booleans, small numbers, common words such as
/// "production", and local addresses. Leaves out comments, which often hold old keys.
std::string dotenv_stand_in(std::string_view text);

/// For a file of any kind, by its path and its first bytes.
std::string stand_in_for(std::string_view path, std::string_view first_bytes);

/// The values to mask: those of keys that name a secret, passwords in URLs, generated tokens, and
/// the lines of private keys.
std::vector<std::string> secret_values_in(std::string_view text);

}  // namespace tenon
