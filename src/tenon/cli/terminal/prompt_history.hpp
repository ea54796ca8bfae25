// What the user has typed at the prompt, in every session. Failures are ignored, as it is only a
// convenience. Safe to share between processes.
#pragma once

#include <string>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon::cli {

inline constexpr std::size_t kMaxHistory = 1000;

/// The oldest first.
std::vector<std::string> read_prompt_history(const fs::path& file);
void add_to_prompt_history(const fs::path& file, const std::string& prompt);

}  // namespace tenon::cli
