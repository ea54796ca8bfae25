#pragma once

#include <termios.h>

#include <vector>

namespace tenon::cli {

/// Puts the terminal into the mode in which keys are read as they are pressed, and restores it and
/// its title on destruction or a crash. Only one may exist. Not thread-safe.
class TerminalMode {
 public:
  TerminalMode();
  TerminalMode(const TerminalMode&) = delete;
  TerminalMode& operator=(const TerminalMode&) = delete;
  ~TerminalMode();

  /// Returns false if the mode is already set. After Ctrl-Z, the shell has reset it.
  bool enter() const;
  /// For another program, until the next `enter`.
  void leave() const;

 private:
  termios original_{};
  std::vector<char> signal_stack_;  ///< So that the handler also runs after a stack overflow.
};

}  // namespace tenon::cli
