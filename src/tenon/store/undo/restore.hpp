#pragma once

#include <string>
#include <vector>

#include "tenon/os/rewrite_log.hpp"
#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

struct RestoreReport {
  std::vector<std::string> restored;  ///< "removed a.txt", "restored b.txt".
  std::vector<std::string> left;      ///< "c.txt: why".
  bool failed = false;                ///< Whether trying again could do more.
};

/// Takes each path from its `before` to its `after`, if it is still as `before` says. What is as
/// `after` says already is passed over, so a run that was killed can be repeated or turned round;
/// `resuming` says that there was one. `changes` are in order of path.
RestoreReport restore(const Workspace& workspace, UndoStore& store, const RewriteLog& rewrites,
                      const std::vector<Change>& changes, bool resuming);

}  // namespace tenon
