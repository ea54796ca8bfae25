#pragma once

#include <optional>
#include <string>

#include "tenon/cli/terminal/terminal_mode.hpp"
#include "tenon/os/fd.hpp"

namespace tenon::cli {

struct Key {
  enum class Kind {
    character,
    escape,
    new_line,  ///< Ctrl-J, or Enter with Shift, Alt or Ctrl.
    back_tab,
    up,
    down,
    sequence,
    paste,
    resumed,  ///< After Ctrl-Z and `fg`.
    end,
  };
  Kind kind;
  std::string text = {};  ///< UTF-8. A paste has LF for each line end.

  bool is_backspace() const { return kind == Kind::character && (text == "\x7f" || text == "\b"); }
  bool is_text() const {
    return kind == Kind::paste || (kind == Kind::character && text >= " " && !is_backspace());
  }
};

inline constexpr std::string_view kControlG = "\x07";
inline constexpr std::string_view kControlO = "\x0f";

/// Reads keys as they are pressed, without echo, and restores the terminal on destruction. One
/// thread at a time may use it.
class Keyboard {
 public:
  static constexpr std::size_t kMaxPasteBytes = 16'000'000;

  Keyboard() { reclaim(); }

  /// Nothing at the deadline. Throws Interrupted, but never in the middle of a key.
  std::optional<Key> next(Deadline deadline, const std::stop_token& stop);

  bool has_unread() const { return !unread_.empty(); }

  /// Discards the input that has not been read yet.
  void discard();

  /// Leaves the terminal to another program, until `reclaim` or `next`.
  void release() const { mode_.leave(); }
  /// Returns false if the terminal was not released, by this or by Ctrl-Z.
  bool reclaim();

 private:
  bool starts_unmarked_paste();
  Key take_unmarked_paste();
  bool read_more(Deadline deadline, const std::stop_token& stop = {});
  std::size_t sequence_size();
  std::string take(std::size_t size);
  Key take_paste();

  TerminalMode mode_;
  std::string unread_;
  bool follows_backslash_ = false;
  bool has_ended_ = false;
};

}  // namespace tenon::cli
