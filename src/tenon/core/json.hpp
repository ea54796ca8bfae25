// JSON values. Parsing and printing are compiled once, here, because they are slow to compile.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tenon {

/// Keeps keys in order, so that equal requests are equal bytes and providers' caches hit.
using Json = nlohmann::ordered_json;

/// Copying and printing recurse, so deeper input is refused as it is parsed.
inline constexpr int kMaxJsonDepth = 200;

class JsonError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws JsonError, which says where the text goes wrong.
Json parse_json(std::string_view text);
std::optional<Json> try_parse_json(std::string_view text);

/// One line. Invalid UTF-8 becomes U+FFFD.
std::string to_text(const Json& value);
std::string to_indented_text(const Json& value);

// Readers for other programs' JSON: a missing or mistyped member is null, empty or zero.
// The references point into `object`, or at a constant.
const Json& member(const Json& object, std::string_view key);
const Json& array_member(const Json& object, std::string_view key);
std::string string_member(const Json& object, std::string_view key);
std::int64_t integer_member(const Json& object, std::string_view key);

}  // namespace tenon
