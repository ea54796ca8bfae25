#include "tenon/cli/terminal/keyboard.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::string_view kPasteStart = "\x1b[200~";
constexpr std::string_view kPasteEnd = "\x1b[201~";

/// The bytes of one key come together, even over a slow link.
Deadline within_a_key() { return Clock::now() + std::chrono::milliseconds(50); }

/// Nobody types this fast.
Deadline within_a_paste() { return Clock::now() + std::chrono::milliseconds(10); }

Key::Kind kind_of_sequence(std::string_view sequence) {
  // Those of Alt-Enter, Konsole, xterm's modifyOtherKeys, and the protocol of kitty.
  constexpr std::string_view kNewLines =
      "\r \n OM [27;2;13~ [27;3;13~ [27;5;13~ [27;5;106~ [13;2~ [13;2u [13;3u [13;5u [106;5u";
  const std::string_view name = sequence.substr(1);
  if (name.empty()) return Key::Kind::escape;
  if (std::ranges::count(split(kNewLines, ' '), name) > 0) return Key::Kind::new_line;
  if (name == "[Z" || name == "[9;2u" || name == "[27;2;9~") return Key::Kind::back_tab;
  if (name == "[A" || name == "OA") return Key::Kind::up;
  return name == "[B" || name == "OB" ? Key::Kind::down : Key::Kind::sequence;
}

Key paste_of(std::string_view bytes) {
  std::string text = make_valid_utf8(bytes);
  std::erase(text, '\0');
  return {Key::Kind::paste, replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n")};
}

/// Whether bytes that came at once are several lines of text, rather than keys.
bool looks_pasted(std::string_view bytes) {
  const auto is_key = [](unsigned char c) {
    return c == 0x7f || (c < ' ' && c != '\t' && c != '\r' && c != '\n');
  };
  if (std::ranges::any_of(bytes, is_key)) return false;
  const std::size_t last_text = bytes.find_last_not_of("\r\n");
  if (last_text == std::string_view::npos) return false;
  for (std::size_t at = 0; at < last_text; ++at) {
    // Ctrl-J, and a backslash with Enter, start a new line anyway. An Enter after those is meant.
    const bool is_typed_break = bytes[at] == '\n' || (at > 0 && bytes[at - 1] == '\\');
    if ((bytes[at] == '\r' || bytes[at] == '\n') && !(is_typed_break && bytes.ends_with('\r')))
      return true;
  }
  return false;
}

}  // namespace

bool Keyboard::reclaim() {
  if (!mode_.enter()) return false;
  // Until now, the terminal may have turned Enter into LF.
  const std::size_t known = unread_.size();
  if (read_more(Clock::now() + std::chrono::milliseconds(2)))
    std::replace(unread_.begin() + static_cast<std::ptrdiff_t>(known), unread_.end(), '\n', '\r');
  return true;
}

bool Keyboard::starts_unmarked_paste() {
  // The rest of a paste may be a moment behind its first line.
  const bool ends_line = unread_ == "\r" || unread_ == "\r\n";
  if (ends_line) read_more(within_a_paste());
  return looks_pasted(follows_backslash_ ? "\\" + unread_ : unread_);
}

Key Keyboard::take_unmarked_paste() {
  while (read_more(within_a_key())) unread_.resize(std::min(unread_.size(), kMaxPasteBytes));
  return paste_of(take(unread_.size()));
}

std::optional<Key> Keyboard::next(Deadline deadline, const std::stop_token& stop) {
  if (reclaim()) return Key{Key::Kind::resumed};
  if (unread_.empty() && !read_more(deadline, stop)) {
    return has_ended_ ? std::optional(Key{Key::Kind::end}) : std::nullopt;
  }
  if (starts_unmarked_paste()) return take_unmarked_paste();
  if (unread_.starts_with("\r\n")) unread_.erase(1, 1);
  if (unread_.front() == '\n') return Key{Key::Kind::new_line, take(1)};
  if (unread_.front() != '\x1b') {
    while (!first_character(unread_).valid && unread_.size() < 4 && read_more(within_a_key())) {
    }
    return Key{Key::Kind::character, make_valid_utf8(take(first_character(unread_).size))};
  }
  const std::string sequence = take(sequence_size());
  if (sequence == kPasteStart) return take_paste();
  return Key{kind_of_sequence(sequence), sequence};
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
  follows_backslash_ = taken == "\\";
  return taken;
}

Key Keyboard::take_paste() {
  std::size_t end = unread_.find(kPasteEnd);
  while (end == std::string::npos && unread_.size() < kMaxPasteBytes) {
    const std::size_t searched = unread_.size() - std::min(unread_.size(), kPasteEnd.size());
    if (!read_more(Clock::now() + std::chrono::seconds(2))) break;
    end = unread_.find(kPasteEnd, searched);
  }
  const std::string text = take(end);
  take(kPasteEnd.size());
  while (end == std::string::npos && read_more(within_a_key()))
    unread_.clear();  // Or it would be keys.
  return paste_of(text);
}

}  // namespace tenon::cli
