#pragma once

#include <vector>

#include "tenon/cli/terminal/keyboard.hpp"

namespace tenon::cli {

struct Choice {
  std::string text;
  std::string detail = {};  ///< For a second row.
};

/// Shows a numbered list. Arrows or a number select, other text searches, and Enter picks. Returns
/// nothing after Esc. It leaves nothing on the screen. Throws Interrupted.
std::optional<std::size_t> pick(const std::string& title, const std::vector<Choice>& choices,
                                Keyboard& keyboard, bool is_styled, const std::stop_token& stop);

}  // namespace tenon::cli
