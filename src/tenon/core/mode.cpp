#include "tenon/core/mode.hpp"

#include <array>

namespace tenon {

std::string_view name_of(Mode mode) {
  constexpr std::array kNames = {"read-only", "ask", "auto"};
  return kNames.at(static_cast<std::size_t>(mode));
}

std::optional<Mode> mode_named(std::string_view name) {
  for (const Mode mode : {Mode::read_only, Mode::ask, Mode::automatic}) {
    if (name == name_of(mode)) return mode;
  }
  return std::nullopt;
}

}  // namespace tenon
