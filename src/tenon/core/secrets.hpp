#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// Values that must appear in no result, event or message. Const members are thread-safe.
class Secrets {
 public:
  static constexpr std::string_view kMask = "[secret hidden by tenon]";

  /// Shorter values are dummies such as "none", and masking them would garble ordinary text.
  static constexpr std::size_t kMinSize = 8;

  void add(std::string_view value);
  void add(const Secrets& others) {
    for (const std::string& value : others.values_) add(value);
  }
  std::string mask(std::string text) const;

  /// For text that comes in pieces: takes and masks all of `pending` but an end that may be the
  /// start of a value.
  std::string mask_settled(std::string& pending) const;

 private:
  std::vector<std::string> values_;  ///< Longest first, as one may hold another.
};

}  // namespace tenon
