#include "tenon/core/plain_output.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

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

std::string PlainOutput::finish() { return std::exchange(*this, {}).held_; }

std::string PlainOutput::of(std::string_view bytes) {
  PlainOutput output;
  const std::string start = output.add(bytes);
  return start + output.finish();
}

void PlainOutput::add_text(std::string_view text) {
  if (std::exchange(has_returned_, false) && !text.starts_with('\n')) erase_line();
  if (ends_in_cr_ && text.starts_with('\n')) held_ += '\r';  // A CRLF is data.
  held_ += text;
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
  if ((command == 'G' && count <= 1) || (command == 'K' && count == 2)) has_returned_ = true;
  if (command != 'A' && command != 'F') return;
  for (erase_line(); count > 0 && !held_.empty(); --count) {  // Up, to draw those lines again.
    held_.pop_back();
    if (count > 1) erase_line();
  }
  if (held_.ends_with('\r')) held_.pop_back();
  has_returned_ = true;
}

void PlainOutput::erase_line() { held_.erase(held_.rfind('\n') + 1); }

}  // namespace tenon
