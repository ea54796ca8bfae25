#include "tenon/core/argument.hpp"

#include <cmath>
#include <limits>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {

void throw_wrong_type(std::string_view name, std::string_view wanted, const Json& got) {
  throw tool_error("The argument \"{}\" must be {}, not {}.", name, wanted,
                   abbreviate(to_text(got), 80));
}

Json Argument<std::string>::schema() { return {{"type", "string"}}; }

std::string Argument<std::string>::parse(std::string_view name, const Json& value) {
  if (!value.is_string()) throw_wrong_type(name, "a string", value);
  return value.get<std::string>();
}

Json Argument<Path>::schema() { return Argument<std::string>::schema(); }

Path Argument<Path>::parse(std::string_view name, const Json& value) {
  std::string text = Argument<std::string>::parse(name, value);
  // The kernel stops at a NUL, so it would open a different file from the one approved.
  if (text.find('\0') != std::string::npos) throw_wrong_type(name, "a path without NUL", value);
  return {text.empty() ? "." : std::move(text)};
}

Json Argument<bool>::schema() { return {{"type", "boolean"}}; }

bool Argument<bool>::parse(std::string_view name, const Json& value) {
  if (!value.is_boolean()) throw_wrong_type(name, "a boolean (true or false)", value);
  return value.get<bool>();
}

Json Argument<int>::schema() { return {{"type", "integer"}}; }

int Argument<int>::parse(std::string_view name, const Json& value) {
  if (!value.is_number()) throw_wrong_type(name, "an integer", value);
  const auto number = value.get<double>();
  if (std::trunc(number) != number) throw_wrong_type(name, "an integer", value);
  if (std::abs(number) > std::numeric_limits<int>::max()) {
    throw_wrong_type(name, "an integer of at most 2147483647 in size", value);
  }
  return static_cast<int>(number);
}

Json Argument<Positive>::schema() { return Argument<int>::schema(); }

Positive Argument<Positive>::parse(std::string_view name, const Json& value) {
  const int number = Argument<int>::parse(name, value);
  if (number < 1) throw_wrong_type(name, "1 or more", value);
  return {static_cast<std::size_t>(number)};
}

Json Argument<double>::schema() { return {{"type", "number"}}; }

double Argument<double>::parse(std::string_view name, const Json& value) {
  if (!value.is_number()) throw_wrong_type(name, "a number", value);
  return value.get<double>();
}

}  // namespace tenon
