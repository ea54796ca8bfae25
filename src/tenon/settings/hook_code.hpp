// Which files belong to a hook. Trust must cover its code, and its sandbox must show them all.
#pragma once

#include "tenon/core/user_setup.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// Reads the hook's command and its scripts. It runs nothing.
HookFiles files_of(const HookCommand& hook, const fs::path& home);

/// The scripts at or beneath a path. Throws ToolError if the folder has too many entries.
std::vector<fs::path> scripts_within(const fs::path& path);

}  // namespace tenon
