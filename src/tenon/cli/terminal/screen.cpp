#include "tenon/cli/terminal/screen.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <span>

#include "tenon/os/fd.hpp"

namespace tenon::cli {

ScreenSize screen_size(int fd) {
  constexpr std::size_t kLeast = 4;
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {std::max<std::size_t>(size.ws_col, kLeast), std::max<std::size_t>(size.ws_row, kLeast)};
}

void Screen::draw(const StyledLines& done, const StyledLines& live) {
  const ScreenSize size = screen_size();
  const auto shown = std::span(live).last(std::min(live.size(), size.rows - 2));
  std::string rows;
  for (const StyledLine& line : shown) {
    if (&line != &shown.front()) rows += "\n";
    rows += line.clipped(size.columns - 1).bytes(is_styled_);
  }
  if (shown.size() > 1) rows += fmt::format("\x1b[{}A", shown.size() - 1);
  if (!shown.empty()) rows += "\r";
  if (done.empty() && rows == live_) return;
  std::string bytes(live_.empty() ? "" : kEraseFromHere);
  for (const StyledLine& line : done) bytes += line.bytes(is_styled_) + "\n";
  live_ = rows;
  write_to_terminal(bytes + rows);
}

void write_to_terminal(std::string_view bytes) {
  try {
    write_all(STDOUT_FILENO, bytes, "write");
  } catch (const std::system_error&) {  // SIGHUP ends the conversation.
  }
}

}  // namespace tenon::cli
