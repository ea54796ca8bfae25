// Finds the files that git would run or read settings from. It parses git's files and never runs
// git, which would obey those settings. No function throws.
#pragma once

#include "tenon/os/git_repository.hpp"
#include "tenon/sandbox/protection.hpp"

namespace tenon {

/// For the hook folders, the targets of hooks that are links, the included settings and the file
/// system monitor. `environment` says where the user's own git settings are.
std::vector<Protection> hook_protections(const fs::path& worktree, const Environment& environment);

/// The user's and the system's git settings, and what they make git run in every repository.
std::vector<Protection> users_git_protections(const Environment& environment);

}  // namespace tenon
