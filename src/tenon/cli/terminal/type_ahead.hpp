#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "tenon/cli/terminal/keyboard.hpp"

namespace tenon::cli {

/// Reads the keyboard, which it borrows, on a thread of its own while the agent works. The
/// callbacks come on that thread. Thread-safe.
class TypeAhead {
 public:
  /// `on_change` gets the lines that wait, and the draft.
  TypeAhead(Keyboard& keyboard, std::function<void()> on_escape,
            std::function<void(std::string)> on_change)
      : keyboard_(keyboard), on_escape_(std::move(on_escape)), on_change_(std::move(on_change)) {}

  void start();
  /// Returns once the keyboard is free for others.
  void pause() { reader_ = {}; }

  /// The oldest line that was entered, if `is_wanted` holds for it.
  std::optional<std::string> take_line(const std::function<bool(const std::string&)>& is_wanted);

  /// The unfinished line, unless it could become a yes; else "".
  std::string take_sentence();

  /// All that is left, entered or not.
  std::string take_rest();

 private:
  void read(const std::stop_token& closing);
  void press(const Key& key);
  std::string everything() const;

  Keyboard& keyboard_;
  std::function<void()> on_escape_;
  std::function<void(std::string)> on_change_;
  std::mutex mutex_;
  std::deque<std::string> lines_;
  std::string draft_;
  std::jthread reader_;
};

}  // namespace tenon::cli
