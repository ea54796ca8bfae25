// Finds what a replacement would lose by mistake. These functions are pure.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tenon/tools/support/text_match.hpp"

namespace tenon {

struct LostLines {
  std::size_t count = 0;
  std::size_t first = 0;  ///< Its number, from 1.
  std::string_view first_text = {};
};

/// The lines of `before` that `after` lacks, apart from blank ones and those within `seen`.
LostLines lost_lines(std::string_view before, std::string_view after,
                     std::span<const Span> seen = {});

/// If `after` lacks some lines and is no longer, returns a new comment in it that stands for the
/// missing text, such as
/// "// ... rest unchanged". Otherwise returns "".
std::string_view find_placeholder(std::string_view before, std::string_view after);

/// Throws ToolError if there is one. `advice` says what to do instead.
void refuse_placeholder(std::string_view before, std::string_view after, std::string_view advice);

}  // namespace tenon
