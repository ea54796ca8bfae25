#pragma once

#include <vector>

#include "tenon/os/fd.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {

/// Before this version (Linux 6.2), Landlock lets a process empty any file.
inline constexpr int kLandlockForCommands = 3;

/// 0 if the kernel has none.
int landlock_version();

/// A ruleset that allows `grants` alone, which must be effective ones. Landlock can only add
/// rights, so a folder with a closed part is granted entry by entry, and a writable one whole.
Fd landlock_ruleset(const std::vector<Grant>& grants);

/// Confines the calling thread, and whatever it starts from now on.
void enter_landlock(int ruleset);

}  // namespace tenon
