#pragma once

#include <string>
#include <vector>

#include "tenon/core/undo_history.hpp"
#include "tenon/os/rewrite_log.hpp"
#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// Changes each path from its `before` state to its `after` state, if it still matches `before`. A
/// path that already matches `after` is skipped, so a run that was killed can be repeated or
/// reversed. `resuming` says that there was such a run. `changes` are sorted by path.
UndoReport restore(const Workspace& workspace, UndoStore& store, const RewriteLog& rewrites,
                   const std::vector<Change>& changes, bool resuming);

}  // namespace tenon
