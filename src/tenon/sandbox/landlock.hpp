#pragma once

#include <vector>

#include "tenon/os/fd.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {

/// Before this version (Linux 6.2), Landlock lets a process truncate any file.
inline constexpr int kLandlockForCommands = 3;

/// From this version (Linux 6.7), Landlock can limit TCP to some ports.
inline constexpr int kLandlockForPorts = 4;

/// The TCP ports that a process may use, at any address.
struct PortRules {
  std::vector<int> connect;
  std::vector<int> bind;
};

/// Returns 0 if the kernel has no Landlock.
int landlock_version();

/// Whether the kernel can refuse Unix sockets that were made outside a sandbox (Linux 7.1).
bool landlock_isolates_sockets();

/// Returns a ruleset that allows only what `mounts` grants. Landlock can only add rights. So a
/// folder with a part that has fewer rights is granted entry by entry, and nothing can be created
/// or removed in that folder itself.
Fd landlock_ruleset(const MountPlan& mounts, const std::optional<PortRules>& ports = {});

/// Returns a ruleset that refuses only Unix sockets from outside, except those beneath `allowed`.
Fd socket_ruleset(const std::vector<fs::path>& allowed);

/// Any ruleset forbids moving files between folders, unless it allows that. This allows it
/// everywhere in the caller's view of the file system.
void allow_moves(int ruleset);

/// Confines the calling thread, and whatever it starts from now on.
void enter_landlock(int ruleset);

}  // namespace tenon
