#include "tenon/cli/terminal/keyboard.hpp"

#include <unistd.h>

#include <array>

#include "tenon/cli/terminal/screen.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::string_view kPasteStart = "\x1b[200~";
constexpr std::string_view kPasteEnd = "\x1b[201~";

/// The bytes of one key come together, even over a slow link.
Deadline within_a_key() { return Clock::now() + std::chrono::milliseconds(50); }

}  // namespace

Keyboard::Keyboard() {
  ::tcgetattr(STDIN_FILENO, &original_);
  enter_raw_mode();
}

Keyboard::~Keyboard() {
  write_to_terminal("\x1b[?2004l");
  ::tcsetattr(STDIN_FILENO, TCSADRAIN, &original_);
}

/// Returns false if the mode is already set. After Ctrl-Z, the shell has reset it.
bool Keyboard::enter_raw_mode() const {
  termios mode{};
  if (::tcgetattr(STDIN_FILENO, &mode) != 0 || (mode.c_lflag & ICANON) == 0) return false;
  mode = original_;
  mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | IEXTEN);
  mode.c_iflag &= ~static_cast<tcflag_t>(ICRNL | IXON);
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  ::tcsetattr(STDIN_FILENO, TCSADRAIN, &mode);
  write_to_terminal("\x1b[?2004h");  // Bracketed paste.
  return true;
}

std::optional<Key> Keyboard::next(Deadline deadline, const std::stop_token& stop) {
  if (enter_raw_mode()) return Key{Key::Kind::resumed};
  if (unread_.empty() && !read_more(deadline, stop)) {
    return has_ended_ ? std::optional(Key{Key::Kind::end}) : std::nullopt;
  }
  if (unread_.front() != '\x1b') {
    while (!first_character(unread_).valid && unread_.size() < 4 && read_more(within_a_key())) {
    }
    return Key{Key::Kind::character, make_valid_utf8(take(first_character(unread_).size))};
  }
  const std::string sequence = take(sequence_size());
  if (sequence == kPasteStart) return take_paste();
  return Key{sequence.size() == 1 ? Key::Kind::escape : Key::Kind::sequence, sequence};
}

void Keyboard::discard() {
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  unread_.clear();
}

bool Keyboard::read_more(Deadline deadline, const std::stop_token& stop) {
  if (has_ended_ || !wait_readable({STDIN_FILENO}, deadline, stop)) return false;
  std::array<char, 4096> buffer;
  const ssize_t size = ::read(STDIN_FILENO, buffer.data(), buffer.size());
  has_ended_ = size <= 0;
  if (size > 0) unread_.append(buffer.data(), static_cast<std::size_t>(size));
  return size > 0;
}

std::size_t Keyboard::sequence_size() {
  constexpr std::size_t kLongest = 32;
  const auto has = [&](std::size_t size) {
    return unread_.size() >= size || read_more(within_a_key());
  };
  if (!has(2) || unread_[1] == '\x1b' || !is_ascii(unread_.substr(1, 1))) return 1;
  std::size_t size = 2;
  if (unread_[1] != '[' && unread_[1] != 'O') return size;
  while (size < kLongest && has(size + 1) && unread_[size++] < '@') {
  }
  return size;
}

std::string Keyboard::take(std::size_t size) {
  std::string taken = unread_.substr(0, size);
  unread_.erase(0, size);
  return taken;
}

Key Keyboard::take_paste() {
  std::size_t end = unread_.find(kPasteEnd);
  while (end == std::string::npos && unread_.size() < kMaxPasteBytes) {
    const std::size_t searched = unread_.size() - std::min(unread_.size(), kPasteEnd.size());
    if (!read_more(Clock::now() + std::chrono::seconds(2))) break;
    end = unread_.find(kPasteEnd, searched);
  }
  std::string text = make_valid_utf8(take(end));
  take(kPasteEnd.size());
  while (end == std::string::npos && read_more(within_a_key()))
    unread_.clear();  // Or it would be keys.
  std::erase(text, '\0');
  return {Key::Kind::paste, replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n")};
}

}  // namespace tenon::cli
