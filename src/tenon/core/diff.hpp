#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// The hunks of a unified diff, without its two header lines; empty if the texts are equal.
/// Past `max_lines` it says how many lines it leaves out. Pure.
std::string diff_hunks(std::string_view before, std::string_view after, std::size_t max_lines,
                       std::size_t context_lines = 3);

}  // namespace tenon
