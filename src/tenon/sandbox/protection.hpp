// A mount protects a file, but a program finds that file by its name. So a command must not be able
// to make the name lead somewhere else:
//
// - Each folder on the way is pinned. It is mounted on itself, so it can't be renamed or removed.
// - Nothing can be mounted on a link or on a missing name. Each of those gets a tripwire: if it
//   changes, the supervisor kills the command and reverts the change.
#pragma once

#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {

/// Why a path is guarded. It decides what can lift the guard.
enum class GuardKind {
  tenon,             ///< tenon's own settings, state and cache. Nothing lifts it.
  secret,            ///< A rule that names the file lifts it, and so does the need `secrets`.
  home,              ///< A setting in the home folder. A rule that names the file lifts it.
  settings,          ///< The workspace's `.tenon` and `.mcp.json`.
  tracked_settings,  ///< The same, if git tracks them. The need `git` lifts it.
  git,               ///< A repository or its hooks. The need `git` lifts it.
  denied,            ///< A deny rule covers it. Nothing lifts it.
  socket,            ///< Something listens on it.
};

/// A name that must keep leading to the same thing. A plain value.
struct Protection {
  fs::path path;  ///< Absolute. It may have links, and need not exist.
  Access access;
  GuardKind kind;
  bool forbids_creation = true;
};

/// What a sandbox enforces for one path, as the file system is now. A plain value.
struct Guard {
  Grant grant;  ///< For the path that the name leads to.
  GuardKind kind;
  std::uint64_t inode = 0;  ///< 0 if it is missing. A file that is replaced loses its mount.
  std::vector<fs::path> folders = {};
  std::vector<Tripwire> tripwires = {};
  bool operator==(const Guard&) const = default;
};

/// Follows the name as the kernel would, and records each step.
Guard trace(const Protection& protection);

/// Only takes rights away, and pins only what commands could otherwise change.
void apply_guard(MountPlan& mounts, const Guard& guard);

/// For tenon's own folders, and for the targets of links in the first, which has the settings.
std::vector<Protection> own_protections(const std::vector<fs::path>& folders);

/// For credential stores. With `is_writable`, also for what the user's programs load from there.
std::vector<Protection> home_protections(const fs::path& home, const Environment& environment,
                                         bool is_writable);

bool is_tripped(const Tripwire& tripwire);

/// Renames what was put there, and restores the link if there was one. Returns a message.
std::string revert(const Tripwire& tripwire);

}  // namespace tenon
