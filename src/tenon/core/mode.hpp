#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace tenon {

/// Decides which actions run without a question.
enum class Mode { read_only, ask, automatic };

inline std::string_view name_of(Mode mode) {
  constexpr std::array kNames = {"read-only", "ask", "auto"};
  return kNames.at(static_cast<std::size_t>(mode));
}

inline std::optional<Mode> mode_named(std::string_view name) {
  for (const Mode mode : {Mode::read_only, Mode::ask, Mode::automatic}) {
    if (name == name_of(mode)) return mode;
  }
  return std::nullopt;
}

}  // namespace tenon
