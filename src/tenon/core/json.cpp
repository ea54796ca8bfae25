#include "tenon/core/json.hpp"

#include <fmt/format.h>

#include "tenon/core/json_scan.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Stops counting at `most` + 1.
int count_up_to(std::string_view text, char wanted, int most) {
  int count = 0;
  for (std::size_t at = text.find(wanted); at != std::string_view::npos && count <= most;
       at = text.find(wanted, at + 1)) {
    ++count;
  }
  return count;
}

bool nests_too_deeply(std::string_view text) {
  // Most texts have too few brackets to be too deep, and counting them is much faster.
  const int count = count_up_to(text, '[', kMaxJsonDepth) + count_up_to(text, '{', kMaxJsonDepth);
  return count > kMaxJsonDepth && scan_brackets(text, "[]{}").max_depth > kMaxJsonDepth;
}

}  // namespace

Json parse_json(std::string_view text) {
  if (nests_too_deeply(text)) {
    throw JsonError(fmt::format("it nests deeper than {} levels", kMaxJsonDepth));
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.KIND] what happened"
    throw JsonError(abbreviate(make_valid_utf8(message.substr(message.find("] ") + 2)), 300));
  }
}

std::optional<Json> try_parse_json(std::string_view text) {
  if (text.empty() || nests_too_deeply(text)) return std::nullopt;
  Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (value.is_discarded()) return std::nullopt;
  return value;
}

Json json_or_null(std::string_view text) { return try_parse_json(text).value_or(Json()); }

std::string to_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_indented_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

const Json& array_member(const Json& object, std::string_view key) {
  static const Json kEmpty = Json::array();
  const Json& value = member(object, key);
  return value.is_array() ? value : kEmpty;
}

std::string string_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : std::string();
}

std::int64_t integer_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

}  // namespace tenon
