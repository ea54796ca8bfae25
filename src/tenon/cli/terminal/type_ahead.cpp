#include "tenon/cli/terminal/type_ahead.hpp"

#include "tenon/core/text.hpp"

namespace tenon::cli {

void TypeAhead::start() {
  reader_ = std::jthread([this](const std::stop_token& closing) { read(closing); });
}

void TypeAhead::read(const std::stop_token& closing) {
  try {
    while (!closing.stop_requested()) {
      const std::optional<Key> key =
          keyboard_.next(Clock::now() + std::chrono::milliseconds(200), closing);
      if (key && key->kind == Key::Kind::end) return;
      if (key) key->kind == Key::Kind::escape ? on_escape_() : press(*key);
    }
  } catch (const std::exception&) {  // It has been paused.
  }
}

void TypeAhead::press(const Key& key) {
  const std::lock_guard lock(mutex_);
  const std::string& text = key.text;
  if (key.kind == Key::Kind::paste ||
      (key.kind == Key::Kind::character && text >= " " && text != "\x7f")) {
    draft_ += text;
  } else if (text == "\x1b\r" || text == "\x1b\n") {
    draft_ += '\n';
  } else if ((text == "\r" || text == "\n") && draft_.ends_with('\\')) {
    draft_.back() = '\n';
  } else if ((text == "\r" || text == "\n") && !is_blank(draft_)) {
    lines_.emplace_back(trim(std::exchange(draft_, {})));
  } else if ((text == "\x7f" || text == "\b") && !draft_.empty()) {
    draft_.resize(head_bytes(draft_, draft_.size() - 1).size());
  } else if (text == "\x15") {  // Ctrl-U
    draft_.clear();
  } else if (text == "\x04" && draft_.empty()) {  // Ctrl-D
    lines_.emplace_back("/quit");
  }
  on_change_(everything());
}

std::string TypeAhead::everything() const {
  std::string text;
  for (const std::string& line : lines_) text += line + "\n";
  return text + draft_;
}

std::optional<std::string> TypeAhead::take_line(
    const std::function<bool(const std::string&)>& is_wanted) {
  const std::lock_guard lock(mutex_);
  if (lines_.empty() || !is_wanted(lines_.front())) return std::nullopt;
  std::string line = std::move(lines_.front());
  lines_.pop_front();
  on_change_(everything());
  return line;
}

std::string TypeAhead::take_sentence() {
  const std::lock_guard lock(mutex_);
  const std::string word = ascii_lower(trim(draft_));
  if (std::string_view("yes").starts_with(word) || word == "a" || word == "always") return "";
  std::string sentence = std::exchange(draft_, {});
  on_change_(everything());
  return sentence;
}

std::string TypeAhead::take_rest() {
  const std::lock_guard lock(mutex_);
  std::string text = everything();
  if (draft_.empty() && !text.empty()) text.pop_back();
  lines_.clear();
  draft_.clear();
  on_change_("");
  return text;
}

}  // namespace tenon::cli
