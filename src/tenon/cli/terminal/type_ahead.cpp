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
      if (!key || callbacks_.take_key(*key)) continue;
      key->kind == Key::Kind::character && key->text == "\t" ? complete() : press(*key);
    }
  } catch (const std::exception&) {  // It has been paused.
  }
}

void TypeAhead::press(const Key& key) {
  const std::lock_guard lock(mutex_);
  const std::string& text = key.text;
  if (key.is_text()) {
    draft_ += text;
  } else if (key.kind == Key::Kind::new_line) {
    draft_ += '\n';
  } else if (text == "\r" && draft_.ends_with('\\')) {
    draft_.back() = '\n';
  } else if (text == "\r" && !is_blank(draft_)) {
    lines_.emplace_back(trim(std::exchange(draft_, {})));
  } else if (text == "\x17") {  // Ctrl-W
    draft_.resize(draft_.find_last_of(" \n", draft_.find_last_not_of(" \n")) + 1);
  } else if (key.is_backspace() && !draft_.empty()) {
    draft_.resize(head_bytes(draft_, draft_.size() - 1).size());
  } else if (text == "\x15") {  // Ctrl-U
    draft_.clear();
  } else if (text == "\x04" && draft_.empty()) {  // Ctrl-D
    lines_.emplace_back("/quit");
  }
  callbacks_.on_change(everything());
}

void TypeAhead::complete() {
  std::unique_lock lock(mutex_);
  const std::string typed = draft_;
  lock.unlock();  // A search may take a second.
  const Completion::Edit edit = completion_.press_tab(typed);
  if (!edit.listing.empty()) callbacks_.list(edit.listing);
  lock.lock();
  if (draft_ == typed)
    draft_.replace(typed.size() - edit.erased_bytes, edit.erased_bytes, edit.inserted);
  callbacks_.on_change(everything());
}

void TypeAhead::add_line(std::string line) {
  const std::lock_guard lock(mutex_);
  lines_.push_back(std::move(line));
  callbacks_.on_change(everything());
}

void TypeAhead::add_draft(const std::string& text) {
  const std::lock_guard lock(mutex_);
  draft_.insert(0, text);
  callbacks_.on_change(everything());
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
  callbacks_.on_change(everything());
  return line;
}

std::string TypeAhead::take_sentence() {
  const std::lock_guard lock(mutex_);
  const std::string word = ascii_lower(trim(draft_));
  if (std::string_view("yes").starts_with(word) || word == "a" || word == "always" || word == "p")
    return "";
  std::string sentence = std::exchange(draft_, {});
  callbacks_.on_change(everything());
  return sentence;
}

std::string TypeAhead::take_rest() {
  const std::lock_guard lock(mutex_);
  std::string text = everything();
  if (draft_.empty() && !text.empty()) text.pop_back();
  lines_.clear();
  draft_.clear();
  callbacks_.on_change("");
  return text;
}

}  // namespace tenon::cli
