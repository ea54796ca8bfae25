#include "tenon/cli/terminal/picker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/cli/terminal/draft_view.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

class ChoiceList {
 public:
  explicit ChoiceList(const std::vector<Choice>& choices) : choices_(choices) { search(""); }

  const std::string& query() const { return query_; }
  std::optional<std::size_t> selected() const {
    return matches_.empty() ? std::nullopt : std::optional(matches_[selected_]);
  }

  void press(const Key& key) {
    if (key.kind == Key::Kind::up && selected_ > 0) --selected_;
    if (key.kind == Key::Kind::down && selected_ + 1 < matches_.size()) ++selected_;
    if (key.is_text()) search(query_ + replace_all(key.text, "\n", " "));
    if (key.is_backspace() && !query_.empty())
      search(std::string(head_bytes(query_, query_.size() - 1)));
    if (key.text == "\x15") search("");  // Ctrl-U
  }

  StyledLines rows(std::size_t height) const {
    constexpr std::size_t kMaxShown = 8;
    const std::size_t count = std::clamp<std::size_t>(height / 2, 1, kMaxShown);
    const std::size_t first = selected_ < count ? 0 : selected_ + 1 - count;
    const std::size_t end = std::min(matches_.size(), first + count);
    StyledLines lines;
    for (std::size_t i = first; i < end; ++i) {
      const Choice& choice = choices_[matches_[i]];
      const std::string number =
          fmt::format("{} {}. ", i == selected_ ? "❯" : " ", matches_[i] + 1);
      lines.emplace_back(number + choice.text, i == selected_ ? style::kCyan : "");
      if (!choice.detail.empty())
        lines.emplace_back(std::string(count_characters(number), ' ') + choice.detail, style::kDim);
    }
    if (end < matches_.size())
      lines.emplace_back(fmt::format("  and {} more", matches_.size() - end), style::kDim);
    if (matches_.empty()) lines.emplace_back("  Nothing matches.", style::kDim);
    return lines;
  }

 private:
  void search(std::string query) {
    query_ = std::move(query);
    const std::string wanted = fold_case(visible_form(query_));
    matches_.clear();
    selected_ = 0;
    for (std::size_t i = 0; i < choices_.size(); ++i) {
      const std::string text =
          wanted.empty() ? ""
                         : fold_case(visible_form(choices_[i].text + " " + choices_[i].detail));
      const bool is_named = wanted == std::to_string(i + 1);
      if (is_named) selected_ = matches_.size();
      if (is_named || std::ranges::all_of(split(wanted, ' '), [&](std::string_view word) {
            return contains(text, word);
          }))
        matches_.push_back(i);
    }
  }

  const std::vector<Choice>& choices_;
  std::string query_;
  std::vector<std::size_t> matches_;
  std::size_t selected_ = 0;  ///< Among the matches.
};

}  // namespace

std::optional<std::size_t> pick(const std::string& title, const std::vector<Choice>& choices,
                                Keyboard& keyboard, bool is_styled, const std::stop_token& stop) {
  constexpr std::size_t kOtherRows = 5;
  ChoiceList list(choices);
  DraftView view(is_styled);
  const ScopeExit erase([&] { view.erase(); });
  while (true) {
    StyledLines header = list.rows(std::max(screen_size().rows, kOtherRows) - kOtherRows);
    header.insert(header.begin(), StyledLine(title, style::kBold));
    header.emplace_back("↑↓ move · Enter picks · Esc cancels", style::kDim);
    if (!keyboard.has_unread()) view.draw(header, "Search: " + list.query(), "");
    const std::optional<Key> key =
        keyboard.next(Clock::now() + std::chrono::milliseconds(200), stop);
    if (!key) continue;
    if (key->kind == Key::Kind::escape || key->kind == Key::Kind::end || key->text == "\x04")
      return std::nullopt;
    if (key->kind == Key::Kind::resumed) view.forget();
    if ((key->text == "\r" || key->kind == Key::Kind::new_line) && list.selected())
      return list.selected();
    list.press(*key);
  }
}

}  // namespace tenon::cli
