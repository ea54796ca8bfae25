#include "tenon/core/redactor.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tenon/core/secret_text.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Masks each occurrence of `core`, a part of `value`, and as much of the value as surrounds it.
void mask_around(std::string& text, std::string_view value, std::string_view core) {
  const std::string_view before(value.data(), core.data());
  const std::string_view after = value.substr(before.size() + core.size());
  for (auto at = text.find(core); at != std::string::npos; at = text.find(core, at)) {
    const auto start = text.begin() + static_cast<std::ptrdiff_t>(at);
    const auto first =
        std::mismatch(std::reverse_iterator(start), text.rend(), before.rbegin(), before.rend())
            .first.base();
    const auto last =
        std::mismatch(start + std::ssize(core), text.end(), after.begin(), after.end()).first;
    at = static_cast<std::size_t>(first - text.begin()) + Redactor::kMask.size();
    text.replace(first, last, Redactor::kMask);
  }
}

/// A tool may have cut its result in the middle of a secret, so each half is masked by itself.
std::size_t half_size(std::string_view value) {
  constexpr std::size_t kShortestHalf = 16;
  if (!is_ascii(value) || contains(value, "://")) return value.size();
  return std::min(value.size(), std::max(kShortestHalf, value.size() / 2));
}

std::string mask_all(std::string text, const std::vector<std::string>& values) {
  for (const std::string_view value : values) {
    const std::size_t half = half_size(value);
    mask_around(text, value, value.substr(0, half));
    if (half < value.size()) mask_around(text, value, value.substr(value.size() - half));
  }
  return text;
}

/// If cutting `text` at `cut` could split `value`, returns where that value starts; else `cut`.
std::size_t cut_before(std::string_view text, std::size_t cut, std::string_view value) {
  for (std::size_t start = cut - std::min(cut, value.size() - 1); start < cut; ++start) {
    if (value.starts_with(text.substr(start, value.size()))) return start;
  }
  return cut;
}

void mask_scalars(Json& value, const Redactor& redactor) {
  if (auto* text = value.get_ptr<std::string*>()) {
    *text = redactor.mask(std::move(*text));
  } else if (value.is_number()) {
    const std::string digits = to_text(value);
    if (std::string masked = redactor.mask(digits); masked != digits) value = std::move(masked);
  } else if (value.is_structured()) {
    for (Json& child : value) mask_scalars(child, redactor);
  }
}

Json with_masked_keys(Json value, const Redactor& redactor) {
  if (!value.is_structured()) return value;
  for (Json& child : value) child = with_masked_keys(std::move(child), redactor);
  if (value.is_array()) return value;
  Json masked = Json::object();
  for (const auto& [key, child] : value.items()) masked[redactor.mask(key)] = std::move(child);
  return masked;
}

bool is_worth_masking(std::string_view line) {
  return line.size() >= Redactor::kMinSize && !contains(Redactor::kMask, line) &&
         !line.starts_with("-----") && !is_ordinary_word(line);
}

std::uint64_t first_eight_bytes(std::string_view text) {
  static_assert(Redactor::kMinSize == sizeof(std::uint64_t));
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text.data(), sizeof bytes);
  return bytes;
}

}  // namespace

void Redactor::add_from_file(std::string_view value) {
  const std::lock_guard lock(file_mutex_);
  for (std::string_view line : split(value, '\n')) {
    line = trim(line);
    if (is_worth_masking(line) && file_value_count_ < kMaxFileValues &&
        file_values_[first_eight_bytes(line)].emplace(line).second)
      ++file_value_count_;
  }
}

std::string Redactor::mask_file_values(std::string text) const {
  const std::lock_guard lock(file_mutex_);
  if (file_values_.empty()) return text;
  std::string masked;
  std::string_view rest = text;
  while (rest.size() >= kMinSize) {
    std::size_t size = 0;
    if (const auto found = file_values_.find(first_eight_bytes(rest));
        found != file_values_.end()) {
      const auto value =
          std::ranges::find_if(found->second, [&](auto& one) { return rest.starts_with(one); });
      if (value != found->second.end()) size = value->size();
    }
    masked += size == 0 ? rest.substr(0, 1) : kMask;
    rest.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return masked.append(rest);
}

void Redactor::insert(Values& values, std::string_view value) {
  for (std::string_view line : split(value, '\n')) {
    line = trim(line);
    if (!is_worth_masking(line)) continue;
    if (std::ranges::find(values, line) != values.end()) continue;
    const auto shorter = std::ranges::find_if(
        values, [&](const std::string& other) { return other.size() < line.size(); });
    values.emplace(shorter, line);
  }
}

std::string Redactor::mask(std::string text) const {
  return mask_file_values(mask_all(std::move(text), values_));
}

std::string Redactor::mask_message(std::string text) const {
  return mask_all(mask(std::move(text)), message_values_);
}

std::string Redactor::mask_settled(std::string& pending) const {
  std::size_t cut = pending.size();
  // Moving the cut in front of one value can put it inside another, so repeat until it stays.
  for (std::size_t before = SIZE_MAX; std::exchange(before, cut) != cut;) {
    for (const std::string_view value : values_) {
      cut = cut_before(pending, cut, value);
      cut = cut_before(pending, cut, value.substr(value.size() - half_size(value)));
    }
  }
  std::string settled = pending.substr(0, cut);
  pending.erase(0, cut);
  return mask(std::move(settled));
}

Json Redactor::mask_json(Json value) const {
  mask_scalars(value, *this);
  return value;
}

std::string Redactor::mask_arguments(const std::string& arguments) const {
  std::string as_text = mask(arguments);
  const bool may_hide_one = !values_.empty() && contains(arguments, "\\");  // In an escape.
  if (as_text == arguments && !may_hide_one) return as_text;
  const std::optional<Json> parsed = try_parse_json(arguments);
  if (!parsed) return as_text;
  const Json masked = with_masked_keys(mask_json(*parsed), *this);
  return masked == *parsed && as_text == arguments ? as_text : to_text(masked);
}

}  // namespace tenon
