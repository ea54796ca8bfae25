#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "tenon/core/redactor.hpp"
#include "tenon/os/fd.hpp"

namespace tenon::cli {

/// All that tenon prints goes through here, so that no secret is printed and no text controls the
/// terminal. Used by one thread; its own thread only redraws the status.
class Console {
 public:
  /// `terminal_type` is TERM. `on_out_failure` must not use the console.
  Console(std::string_view terminal_type, std::shared_ptr<const Redactor> redactor,
          std::function<void()> on_out_failure);
  ~Console();

  /// To standard output: as it is into a pipe or file, and made printable on a terminal.
  void out(std::string_view text);

  /// One line of JSON to standard output. Its values are masked, so it stays valid.
  void out_json(const Json& value);
  /// To standard output, for the text of an event, which is already masked.
  void out_masked(std::string_view text);
  /// To standard error, made printable.
  void err(std::string_view text);

  /// Like `err`, but to the terminal even where standard error goes to a file.
  void ask(std::string_view text);

  /// A whole line to standard error.
  void note(std::string_view line);

  /// Ends a line that was left open on the screen.
  void end_line();

  /// Shows that slow work is in progress, until the next output. On a terminal it is one line
  /// that counts the seconds; elsewhere it is a line every 10 seconds.
  void status(std::string_view text);

  /// The user's Enter has ended the line.
  void line_was_entered();

  bool out_is_terminal() const { return out_is_terminal_; }
  bool err_is_terminal() const { return err_is_terminal_; }

  /// Standard error is a terminal that takes control sequences.
  bool can_redraw() const { return can_redraw_; }

  /// Whether something could not be written to standard output.
  bool out_failed() const { return out_failed_; }

 private:
  void write(int fd, std::string_view text);
  void clear_status();
  void draw_status();
  void tick(const std::stop_token& closing);

  const bool out_is_terminal_;
  const bool err_is_terminal_;
  const bool can_redraw_;
  std::shared_ptr<const Redactor> redactor_;
  std::function<void()> on_out_failure_;
  std::atomic<bool> out_failed_ = false;

  std::mutex mutex_;  ///< For the members below, and the order of writes.
  std::condition_variable_any sleeper_;
  bool line_open_ = false;
  std::string status_;
  bool status_drawn_ = false;
  Deadline status_since_;
  Deadline status_logged_;
  std::jthread ticker_;
};

}  // namespace tenon::cli
