#include "tenon/core/secrets.hpp"

#include <algorithm>
#include <utility>

#include "tenon/core/text.hpp"

namespace tenon {

namespace {

/// Masks each occurrence of `core`, a part of `value`, with as much more of the value as is round
/// it.
void mask_round(std::string& text, std::string_view value, std::string_view core) {
  const std::string_view before(value.data(), core.data());
  const std::string_view after = value.substr(before.size() + core.size());
  for (auto at = text.find(core); at != std::string::npos; at = text.find(core, at)) {
    const auto start = text.begin() + static_cast<std::ptrdiff_t>(at);
    const auto first =
        std::mismatch(std::reverse_iterator(start), text.rend(), before.rbegin(), before.rend())
            .first.base();
    const auto last =
        std::mismatch(start + std::ssize(core), text.end(), after.begin(), after.end()).first;
    at = static_cast<std::size_t>(first - text.begin()) + Secrets::kMask.size();
    text.replace(first, last, Secrets::kMask);
  }
}

}  // namespace

void Secrets::add(std::string_view value) {
  for (std::string_view line : split(value, '\n')) {
    line = trim(line);
    if (line.size() < kMinSize || contains(kMask, line) || line.starts_with("-----")) continue;
    if (std::ranges::find(values_, line) != values_.end()) continue;
    const auto shorter = std::ranges::find_if(
        values_, [&](const std::string& other) { return other.size() < line.size(); });
    values_.emplace(shorter, line);
  }
}

std::string Secrets::mask(std::string text) const {
  constexpr std::size_t kLeastFragment = 16;
  for (const std::string_view value : values_) {
    // A tool may have cut its result in the middle of one.
    const bool by_halves = is_ascii(value) && !contains(value, "://");
    const std::size_t half =
        by_halves ? std::min(value.size(), std::max(kLeastFragment, value.size() / 2))
                  : value.size();
    mask_round(text, value, value.substr(0, half));
    if (half < value.size()) mask_round(text, value, value.substr(value.size() - half));
  }
  return text;
}

std::string Secrets::mask_settled(std::string& pending) const {
  std::string settled = std::exchange(pending, {});
  std::size_t held = 0;
  for (const std::string_view value : values_) {
    for (std::size_t size = std::min(value.size() - 1, settled.size()); size > held; --size) {
      if (settled.ends_with(value.substr(0, size))) held = size;
    }
  }
  const std::size_t end = settled.size() - held;
  pending = settled.substr(end);
  return mask(settled.substr(0, end));
}

}  // namespace tenon
