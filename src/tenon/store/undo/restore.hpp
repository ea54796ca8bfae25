#pragma once

#include <string>
#include <vector>

#include "tenon/os/rewrite_log.hpp"
#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

struct RestoreReport {
  std::vector<std::string> restored;  ///< "removed a.txt", "restored b.txt".
  std::vector<std::string> left;      ///< "c.txt: why".
  bool failed = false;                ///< True if a retry could restore more.
};

/// Changes each path from its `before` state to its `after` state, if it still matches `before`. A
/// path that already matches `after` is skipped, so a run that was killed can be repeated or
/// reversed. `resuming` says that there was such a run. `changes` are sorted by path.
RestoreReport restore(const Workspace& workspace, UndoStore& store, const RewriteLog& rewrites,
                      const std::vector<Change>& changes, bool resuming);

}  // namespace tenon
