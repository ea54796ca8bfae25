#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "tenon/cli/terminal/completion.hpp"
#include "tenon/cli/terminal/keyboard.hpp"

namespace tenon::cli {

/// Reads the keyboard, which it borrows, on a thread of its own while the agent works. The
/// callbacks come on that thread. Thread-safe.
class TypeAhead {
 public:
  struct Callbacks {
    std::function<bool(const Key&)>
        take_key;  ///< Returns true for a key that is not for the draft.
    std::function<void(std::string)> on_change;    ///< Gets the lines that wait, and the draft.
    std::function<void(const std::string&)> list;  ///< Shows the possible completions.
    Completer complete;
  };

  TypeAhead(Keyboard& keyboard, Callbacks callbacks)
      : keyboard_(keyboard), callbacks_(std::move(callbacks)), completion_(callbacks_.complete) {}

  void start();
  /// Returns once the keyboard is free for others.
  void pause() { reader_ = {}; }

  /// As if it had been entered.
  void add_line(std::string line);
  /// Puts the text before what has been typed.
  void add_draft(const std::string& text);

  /// The oldest line that was entered, if `is_wanted` holds for it.
  std::optional<std::string> take_line(const std::function<bool(const std::string&)>& is_wanted);

  /// The unfinished line, unless it could become a yes; else "".
  std::string take_sentence();

  /// All that is left, entered or not.
  std::string take_rest();

 private:
  void read(const std::stop_token& closing);
  void press(const Key& key);
  void complete();
  std::string everything() const;

  Keyboard& keyboard_;
  Callbacks callbacks_;
  Completion completion_;
  std::mutex mutex_;
  std::deque<std::string> lines_;
  std::string draft_;
  std::jthread reader_;
};

}  // namespace tenon::cli
