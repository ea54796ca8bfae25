#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

struct DiffPiece {
  char mark;  ///< ' ' if both sides have it, '-' if only the first, '+' if only the second.
  std::string_view text;
};

/// The pieces of both sides, in order, with as many in common as is quick to find. Pure.
std::vector<DiffPiece> edit_script(const std::vector<std::string_view>& before,
                                   const std::vector<std::string_view>& after);

/// The hunks of a unified diff, without its two header lines; empty if the texts are equal.
/// Past `max_lines` it says how many lines it leaves out. Pure.
std::string diff_hunks(std::string_view before, std::string_view after, std::size_t max_lines,
                       std::size_t context_lines = 3);

}  // namespace tenon
