#pragma once

#include <string>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon {

inline constexpr std::size_t kMaxMentions = 50;

/// The paths that `prompt` names as `@path`. Each is the longest that exists, so it may have
/// spaces, and punctuation or Chinese may follow it. Whether it may be read is not checked.
std::vector<std::string> mentioned_paths(std::string_view prompt, const fs::path& root,
                                         const std::string& home);

}  // namespace tenon
