#pragma once

#include <termios.h>

#include <optional>
#include <string>

#include "tenon/os/fd.hpp"

namespace tenon::cli {

struct Key {
  enum class Kind {
    character,
    escape,
    sequence,
    paste,
    resumed,  ///< After Ctrl-Z and `fg`.
    end,
  };
  Kind kind;
  std::string text = {};  ///< UTF-8. A paste has LF for each line end.
};

/// Reads keys as they are pressed, without echo, and restores the terminal on destruction. One
/// thread at a time may use it.
class Keyboard {
 public:
  static constexpr std::size_t kMaxPasteBytes = 16'000'000;

  Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard();

  /// Nothing at the deadline. Throws Interrupted, but never in the middle of a key.
  std::optional<Key> next(Deadline deadline, const std::stop_token& stop);

  bool has_unread() const { return !unread_.empty(); }

  /// Discards the input that has not been read yet.
  void discard();

 private:
  bool enter_raw_mode() const;
  bool read_more(Deadline deadline, const std::stop_token& stop = {});
  std::size_t sequence_size();
  std::string take(std::size_t size);
  Key take_paste();

  termios original_{};
  std::string unread_;
  bool has_ended_ = false;
};

}  // namespace tenon::cli
