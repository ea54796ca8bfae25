#include "tenon/cli/terminal/completion.hpp"

#include <algorithm>
#include <span>

#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string common_start(const std::vector<std::string>& words) {
  std::size_t size = words.front().size();
  for (const std::string& word : words) {
    const auto shared = std::ranges::mismatch(word, words.front()).in1 - word.begin();
    size = std::min(size, static_cast<std::size_t>(shared));
  }
  return std::string(head_bytes(words.front(), size));
}

}  // namespace

Completion::Edit Completion::press_tab(const std::string& before_cursor) {
  constexpr std::size_t kMaxListed = 40;
  if (!listed_.words.empty() && before_cursor == expected_) {
    const std::string& word = listed_.words[next_++ % listed_.words.size()];
    const std::size_t erased = std::exchange(listed_.typed_bytes, word.size());
    expected_.replace(expected_.size() - erased, erased, word);
    return {erased, word};
  }
  listed_ = {};
  Completions found = complete_ ? complete_(before_cursor) : Completions();
  if (found.words.empty()) return {};
  const std::string start = common_start(found.words);
  if (found.words.size() == 1)
    return {found.typed_bytes, start.ends_with('/') ? start : start + " "};
  if (start.size() > found.typed_bytes &&
      start.starts_with(tail_bytes(before_cursor, found.typed_bytes)))
    return {found.typed_bytes, start};
  listed_ = std::move(found);
  next_ = 0;
  expected_ = before_cursor;
  const auto shown = std::span(listed_.words).first(std::min(kMaxListed, listed_.words.size()));
  return {.listing = join(shown, "  ") + (shown.size() < listed_.words.size() ? "  …" : "")};
}

}  // namespace tenon::cli
