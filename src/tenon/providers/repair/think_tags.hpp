// Tells a `</think>` tag that ends the model's reasoning from one that the model only mentions.
#pragma once

#include <string_view>

namespace tenon {

inline constexpr std::string_view kThinkStart = "<think>";
inline constexpr std::string_view kThinkEnd = "</think>";

/// Returns the offset of the first `</think>` outside code and quotation marks, or npos.
std::size_t find_unquoted_think_end(std::string_view text);

/// Some chat templates put `<think>` in the prompt, so the reply has only the closing tag. Returns
/// its offset, or npos unless the tag is unquoted and placed as those templates place it.
std::size_t find_implicit_think_end(std::string_view text);

}  // namespace tenon
