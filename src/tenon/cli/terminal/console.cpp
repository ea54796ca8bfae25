#include "tenon/cli/terminal/console.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "tenon/cli/printable.hpp"
#include "tenon/cli/terminal/screen.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

using namespace std::chrono_literals;

Console::Console(std::string_view terminal_type, std::shared_ptr<const Redactor> redactor,
                 std::function<void()> on_out_failure)
    : out_is_terminal_(::isatty(STDOUT_FILENO) == 1),
      err_is_terminal_(::isatty(STDERR_FILENO) == 1),
      can_redraw_(err_is_terminal_ && !terminal_type.empty() && terminal_type != "dumb"),
      redactor_(std::move(redactor)),
      on_out_failure_(std::move(on_out_failure)),
      ticker_([this](const std::stop_token& closing) { tick(closing); }) {}

Console::~Console() { end_line(); }

void Console::out(std::string_view text) { out_masked(redactor_->mask(std::string(text))); }

void Console::out_json(const Json& value) {
  out_masked(to_text(redactor_->mask_json(value)) + "\n");
}

void Console::out_masked(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (out_is_terminal_) clear_status();
  write(STDOUT_FILENO, out_is_terminal_ ? printable(text) : text);
  if (out_is_terminal_ && !text.empty()) line_open_ = !text.ends_with('\n');
}

void Console::err(std::string_view text) {
  const std::string shown = printable(redactor_->mask(std::string(text)));
  const std::lock_guard lock(mutex_);
  clear_status();
  write(STDERR_FILENO, shown);
  if (!text.empty()) line_open_ = !text.ends_with('\n');
}

void Console::ask(std::string_view text) {
  const Fd terminal(err_is_terminal_ ? -1 : ::open("/dev/tty", O_WRONLY | O_CLOEXEC));
  if (!terminal) return err(text);
  const std::lock_guard lock(mutex_);
  write(terminal.get(), printable(redactor_->mask(std::string(text))));
}

void Console::note(std::string_view line) {
  end_line();
  err(fmt::format("{}{}", line, line.ends_with('\n') ? "" : "\n"));
}

void Console::end_line() {
  const std::lock_guard lock(mutex_);
  clear_status();
  if (!std::exchange(line_open_, false)) return;
  write(out_is_terminal_ && !err_is_terminal_ ? STDOUT_FILENO : STDERR_FILENO, "\n");
}

void Console::line_was_entered() {
  const std::lock_guard lock(mutex_);
  line_open_ = false;
}

void Console::status(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (status_.empty()) status_since_ = status_logged_ = Clock::now();
  status_ = printable(one_line(redactor_->mask(std::string(text)), 200));
}

void Console::write(int fd, std::string_view text) {
  try {
    write_all(fd, text, "write");
  } catch (const std::system_error&) {
    if (fd == STDOUT_FILENO && !out_failed_.exchange(true)) on_out_failure_();
  }
}

void Console::clear_status() {
  status_.clear();
  if (std::exchange(status_drawn_, false)) write(STDERR_FILENO, "\r\x1b[K");
}

void Console::draw_status() {
  const Deadline now = Clock::now();
  const std::string time = fmt::format(" ({} s)", (now - status_since_) / 1s);
  if (can_redraw_ && now - status_since_ > 500ms) {
    // No character has more columns than bytes, so the line can't wrap.
    const std::size_t columns = screen_size(STDERR_FILENO).columns;
    const std::size_t room = columns - std::min(columns, time.size() + 1);
    write(STDERR_FILENO, fmt::format("\r{}{}\x1b[K", head_bytes(status_, room), time));
    status_drawn_ = true;
  } else if (!can_redraw_ && now - status_logged_ >= 10s) {
    write(STDERR_FILENO, fmt::format("{}{}\n", status_, time));
    status_logged_ = now;
  }
}

void Console::tick(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (!sleeper_.wait_for(lock, closing, 250ms, [&] { return closing.stop_requested(); })) {
    if (!status_.empty() && !line_open_) draw_status();
  }
}

}  // namespace tenon::cli
