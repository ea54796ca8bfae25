#include "tenon/core/plain_output.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::size_t kMaxLinesUp = 200;
constexpr char kEscape = '\x1b';

bool moves_cursor(char byte) { return byte == kEscape || byte == '\r' || byte == '\b'; }

bool is_whole_sequence(std::string_view sequence) {
  const char last = sequence.back();
  if (sequence[1] == '[') return sequence.size() > 2 && last >= '@';
  if (contains("]P_^", sequence.substr(1, 1))) return last == '\a' || sequence.ends_with("\x1b\\");
  return last >= '0';
}

}  // namespace

std::string PlainOutput::add(std::string_view bytes) {
  while (!bytes.empty()) {
    std::size_t used = 1;
    const char first = bytes.front();
    if (!sequence_.empty() || first == kEscape) {
      add_to_sequence(first);
    } else if (first == '\r') {
      has_returned_ = true;
    } else if (first == '\b') {
      const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
      const auto last = std::find_if(held_.rbegin(), held_.rend(), starts_character);
      if (last != held_.rend() && *last != '\n') held_.erase(last.base() - 1, held_.end());
    } else {
      used = static_cast<std::size_t>(
          std::ranges::find_if(bytes, [](char c) { return moves_cursor(c); }) - bytes.begin());
      add_text(bytes.substr(0, used));
    }
    ends_in_cr_ = first == '\r';
    bytes.remove_prefix(used);
  }
  if (held_.size() < 2 * kHeldBytes) return "";
  std::string settled = std::exchange(held_, held_.substr(held_.size() - kHeldBytes));
  settled.resize(settled.size() - kHeldBytes);
  return settled;
}

std::string PlainOutput::finish() {
  while (!below_.empty()) move_down();
  return std::exchange(held_, {});
}

std::string PlainOutput::of(std::string_view bytes) {
  PlainOutput output;
  const std::string start = output.add(bytes);
  return start + output.finish();
}

void PlainOutput::add_text(std::string_view text) {
  if (ends_in_cr_ && text.starts_with('\n')) held_ += '\r';  // A CRLF is data.
  while (!text.empty()) {
    if (std::exchange(has_returned_, false) && !text.starts_with('\n')) erase_line();
    const std::size_t end = below_.empty() ? std::string_view::npos : text.find('\n');
    held_ += text.substr(0, end);
    if (end == std::string_view::npos) return;
    move_down();
    text.remove_prefix(end + 1);
  }
}

void PlainOutput::add_to_sequence(char byte) {
  constexpr std::size_t kMaxSequence = 4096;
  sequence_ += byte;
  if (byte == '\n' || sequence_.size() > kMaxSequence) {  // A stray escape must not hide text.
    add_text(replace_all(std::exchange(sequence_, {}), {&kEscape, 1}, ""));
  } else if (sequence_.size() > 1 && is_whole_sequence(sequence_)) {
    end_sequence();
  }
}

void PlainOutput::end_sequence() {
  const std::string sequence = std::exchange(sequence_, {});
  if (sequence[1] != '[') return;
  int count = 1;
  std::from_chars(sequence.data() + 2, sequence.data() + sequence.size(), count);
  const char command = sequence.back();
  if (command == 'G' && count <= 1) has_returned_ = true;
  if (command == 'K' && (count == 2 || (has_returned_ && !below_.empty())))
    held_.erase(held_.rfind('\n') + 1);
  if (command == 'J') below_.clear();
  for (; count > 0 && (command == 'A' || command == 'F') && below_.size() < kMaxLinesUp &&
         contains(held_, "\n");
       --count)
    move_up();
  for (; count > 0 && (command == 'B' || command == 'E') && !below_.empty(); --count) move_down();
}

void PlainOutput::move_up() {
  const std::size_t end = held_.rfind('\n');
  below_.push_back(held_.substr(end + 1));
  held_.erase(end);
  has_returned_ = true;
}

void PlainOutput::move_down() {
  held_.append("\n").append(below_.back());
  below_.pop_back();
  has_returned_ = true;
}

void PlainOutput::erase_line() {
  const std::size_t start = held_.rfind('\n') + 1;
  const std::string_view line = std::string_view(held_).substr(start);
  if (ends_in_cr_ && !is_blank(line) && line.find_first_of("%/#=|") == std::string_view::npos)
    ++doubtful_frames_;
  held_.erase(start);
}

}  // namespace tenon
