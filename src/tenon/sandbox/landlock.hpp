#pragma once

#include <vector>

#include "tenon/os/fd.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {

/// Before this version (Linux 6.2), Landlock lets a process truncate any file.
inline constexpr int kLandlockForCommands = 3;

/// Returns 0 if the kernel has no Landlock.
int landlock_version();

/// Returns a ruleset that allows only `grants`, which come from `effective_grants`. Landlock can
/// only add rights. So a readable folder with a denied part is granted entry by entry, and a
/// writable folder is granted completely.
Fd landlock_ruleset(const std::vector<Grant>& grants);

/// Confines the calling thread, and whatever it starts from now on.
void enter_landlock(int ruleset);

}  // namespace tenon
