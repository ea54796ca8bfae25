// What is known about a model by its name, whichever service has it. Pure.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace tenon {

/// Each fact may be unknown. A plain value.
struct ModelFacts {
  std::string models;  ///< Patterns, as for `names_model`.
  std::optional<std::int64_t> window = {};
  std::optional<std::int64_t> output_limit = {};
  std::optional<bool> takes_images = {};
  std::optional<std::string> efforts = {};  ///< The levels that it accepts; "" for any.
};

/// `patterns` are globs in lower case, with spaces between them. Each is matched against the whole
/// id, and against its part after the last `/`.
bool names_model(std::string_view patterns, std::string_view model);

/// Each fact is from the first row that names the model and has that fact.
ModelFacts facts_of(std::string_view model, std::span<const ModelFacts> rows);

/// It lives as long as the program.
std::span<const ModelFacts> known_models();

/// The lowest of `accepted` that is at least `wanted`, or else the highest.
std::string nearest_effort(const std::string& wanted, std::string_view accepted);

/// The Claude models whose thinking can be turned off, and is not bound to the input before it.
inline constexpr const char* kEarlyClaudeModels =
    "*claude-[23]* *claude-*-4 *claude-*-4[-.]* *claude-opus-5 *claude-sonnet-5 *claude-fable-5 "
    "*claude-*-5-20*";

}  // namespace tenon
