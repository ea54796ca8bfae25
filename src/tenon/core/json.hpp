// JSON values. Parsing and printing are compiled once, here, because they are slow to compile.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tenon {

/// Keeps keys in order, so equal requests serialise to equal bytes and hit the prompt cache.
using Json = nlohmann::ordered_json;

/// Copying and printing are recursive, so the parser rejects input that is nested deeper.
inline constexpr int kMaxJsonDepth = 200;

class JsonError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws JsonError, which says where the syntax error is.
Json parse_json(std::string_view text);
std::optional<Json> try_parse_json(std::string_view text);
Json json_or_null(std::string_view text);

/// Prints one line. Invalid UTF-8 becomes U+FFFD.
std::string to_text(const Json& value);
std::string to_indented_text(const Json& value);

// Lenient readers for other programs' JSON: a missing or mistyped member is null, empty or zero.
// The references point into `object`, or at a constant.
const Json& member(const Json& object, std::string_view key);
const Json& array_member(const Json& object, std::string_view key);
std::string string_member(const Json& object, std::string_view key);
std::int64_t integer_member(const Json& object, std::string_view key);

}  // namespace tenon
