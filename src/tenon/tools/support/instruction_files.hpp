// Files that tell the model how to work: AGENTS.md and skills.
#pragma once

#include <optional>
#include <string>

#include "tenon/tools/tool_environment.hpp"

namespace tenon {

inline constexpr std::size_t kMaxInstructionBytes = 256'000;

/// As UTF-8 with LF; nothing if it is missing. Its name may be in any letter case. An absolute path
/// is one of the user's own, and a relative one must pass the workspace's boundary and guards.
/// Throws std::runtime_error.
std::optional<std::string> read_instructions(const ToolEnvironment& env, const fs::path& path);

/// The same for exactly this file, which must exist.
std::string read_instructions(const Workspace& tree, const InsidePath& path,
                              const std::string& encoding);

/// Of the usual spellings of a name, the one that exists.
std::optional<fs::path> existing_spelling(const fs::path& root, const fs::path& path);

}  // namespace tenon
