#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace tenon {

/// Decides which actions run without a question. Later versions may add modes.
enum class Mode {
  read_only,
  ask,
  automatic,
  plan,  ///< Like `read_only`, and the model is asked for a plan.
  edit,  ///< File tools run unasked, and commands ask as in `ask`.
};

inline std::string_view name_of(Mode mode) {
  constexpr std::array kNames = {"read-only", "ask", "auto", "plan", "edit"};
  return kNames.at(static_cast<std::size_t>(mode));
}

inline std::optional<Mode> mode_named(std::string_view name) {
  for (const Mode mode : {Mode::read_only, Mode::ask, Mode::automatic, Mode::plan, Mode::edit}) {
    if (name == name_of(mode)) return mode;
  }
  return std::nullopt;
}

inline bool is_read_only(Mode mode) { return mode == Mode::read_only || mode == Mode::plan; }
inline bool asks_for_commands(Mode mode) { return mode == Mode::ask || mode == Mode::edit; }

}  // namespace tenon
