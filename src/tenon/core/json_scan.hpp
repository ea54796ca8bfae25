#pragma once

#include <algorithm>
#include <string_view>

namespace tenon {

struct BracketScan {
  std::size_t size = std::string_view::npos;  ///< Up to where the first bracket closes, or npos.
  int max_depth = 0;
};

/// Matches the brackets of text that need not be valid JSON, and skips its strings. `pairs` lists
/// the brackets to count, as in "[]{}". The scan also ends at any of `stop_at` outside a string.
inline BracketScan scan_brackets(std::string_view text, std::string_view pairs,
                                 std::string_view stop_at = "") {
  BracketScan scan;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (stop_at.find(c) != std::string_view::npos) break;
    const std::size_t bracket = pairs.find(c);
    if (bracket == std::string_view::npos) continue;
    depth += bracket % 2 == 0 ? 1 : -1;
    scan.max_depth = std::max(scan.max_depth, depth);
    if (depth == 0) return {at + 1, scan.max_depth};
  }
  return scan;
}

}  // namespace tenon
