#pragma once

#include <memory>

#include "tenon/cli/terminal/completion.hpp"
#include "tenon/cli/terminal/keyboard.hpp"
#include "tenon/cli/terminal/styled_text.hpp"

namespace tenon::cli {

/// libedit, on keys from a Keyboard, which it borrows. Sets the process's locale to UTF-8. Not
/// thread-safe.
class LineEditor {
 public:
  LineEditor(Keyboard& keyboard, bool is_styled, Completer complete = {});
  ~LineEditor();

  void remember(const std::string& line);

  struct Reading {
    std::string prompt;
    std::string draft = {};        ///< To start with.
    bool is_reply = false;         ///< Then Esc interrupts, and Ctrl-J is Enter.
    StyledLines header = {};       ///< Stands above the draft, until that is entered.
    std::size_t after_cursor = 0;  ///< How many characters of the draft.
  };

  /// What has ended a reading. Except for `line` and `end`, nothing is left on the screen, and the
  /// caller may read again.
  enum class Ending { line, end, back_tab, control_o, control_g, double_escape };

  /// Leaves the text in `reading.draft`. It may have several lines. Throws Interrupted.
  Ending read(Reading& reading, const std::stop_token& stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tenon::cli
