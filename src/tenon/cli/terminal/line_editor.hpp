#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tenon/cli/terminal/keyboard.hpp"

namespace tenon::cli {

/// The possible completions of the last word.
struct Completions {
  std::size_t typed_bytes = 0;  ///< The size of that word, with which each word starts.
  std::vector<std::string> words = {};
};

using Completer = std::function<Completions(std::string_view before_cursor)>;

/// libedit, on keys from a Keyboard, which it borrows. Sets the process's locale to UTF-8. Not
/// thread-safe.
class LineEditor {
 public:
  explicit LineEditor(Keyboard& keyboard, Completer complete = {});
  ~LineEditor();

  void remember(const std::string& line);

  struct Reading {
    std::string prompt;
    std::string draft = {};  ///< To start with.
    bool escape_interrupts = false;
  };

  /// May have several lines. Nothing at the end of the input. Throws Interrupted.
  std::optional<std::string> read(const Reading& reading, const std::stop_token& stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tenon::cli
