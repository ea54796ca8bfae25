#include "tenon/core/secrets.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {

void Secrets::add(std::string value) {
  if (value.size() < kMinSize || contains(kMask, value)) return;
  const auto shorter = std::ranges::find_if(
      values_, [&](const std::string& other) { return other.size() < value.size(); });
  values_.insert(shorter, std::move(value));
}

std::string Secrets::mask(std::string text) const {
  for (const std::string& value : values_) {
    for (auto at = text.find(value); at != std::string::npos; at = text.find(value, at)) {
      text.replace(at, value.size(), kMask);
      at += kMask.size();
    }
  }
  return text;
}

}  // namespace tenon
