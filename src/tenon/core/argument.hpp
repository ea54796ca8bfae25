// The C++ types that a tool's arguments can have: for each, its schema and its parsing.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// A path as the model wrote it: not yet known to be inside the workspace.
struct Path {
  std::string text;
};

/// A whole number of at least 1.
struct Positive {
  std::size_t value = 1;
};

/// Specialise this to accept another type. `parse` throws ToolError, naming the argument.
template <class T>
struct Argument;

[[noreturn]] void throw_wrong_type(std::string_view name, std::string_view wanted, const Json& got);

template <>
struct Argument<std::string> {
  static Json schema();
  static std::string parse(std::string_view name, const Json& value);
};

template <>
struct Argument<Path> {
  static Json schema();
  static Path parse(std::string_view name, const Json& value);
};

template <>
struct Argument<bool> {
  static Json schema();
  static bool parse(std::string_view name, const Json& value);
};

template <>
struct Argument<int> {
  static Json schema();
  static int parse(std::string_view name, const Json& value);
};

template <>
struct Argument<Positive> {
  static Json schema();
  static Positive parse(std::string_view name, const Json& value);
};

template <>
struct Argument<double> {
  static Json schema();
  static double parse(std::string_view name, const Json& value);
};

template <class T>
struct Argument<std::vector<T>> {
  static Json schema() { return {{"type", "array"}, {"items", Argument<T>::schema()}}; }
  static std::vector<T> parse(std::string_view name, const Json& value) {
    if (!value.is_array()) throw_wrong_type(name, "an array", value);
    std::vector<T> items;
    for (const Json& item : value) {
      const std::string item_name = std::string(name) + "[" + std::to_string(items.size()) + "]";
      items.push_back(Argument<T>::parse(item_name, item));
    }
    return items;
  }
};

template <class T>
struct Argument<std::optional<T>> {
  static Json schema() { return Argument<T>::schema(); }
  static std::optional<T> parse(std::string_view name, const Json& value) {
    if (value.is_null()) return std::nullopt;
    return Argument<T>::parse(name, value);
  }
};

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

inline std::size_t value_or(const std::optional<Positive>& number, std::size_t fallback) {
  return number ? number->value : fallback;
}

/// A path that was left out is the workspace itself.
inline std::string path_text(const Path& path) { return path.text; }
inline std::string path_text(const std::optional<Path>& path) { return path ? path->text : "."; }

}  // namespace tenon
