#pragma once

#include <map>
#include <set>

#include "tenon/os/rewrite_log.hpp"
#include "tenon/store/undo/replaced_files.hpp"

namespace tenon {

/// Borrows its members.
struct RestoreJob {
  const Workspace& workspace;
  UndoStore& store;
  ReplacedFiles& replaced;  ///< Each `before` state must have been announced to it.
  const RewriteLog& rewrites;
  std::map<std::string, std::string> excluded;  ///< Paths to leave alone, with the reason.
  bool resuming;                                ///< An earlier run was killed.
  std::int64_t ended;  ///< A folder with no copy is removed only if no file in it is newer.
};

struct RestoreResult {
  std::set<std::string> restored;
  std::map<std::string, std::string> skipped;  ///< With the reason.
  bool failed = false;                         ///< True if a retry could restore more.
};

/// The path's state, in a form that can be compared with both sides of the change.
FileState current_state(const Workspace& workspace, const Change& change);

/// Changes each path from its `before` state to its `after` state, if it still matches `before`. A
/// path that already matches `after` is skipped, so a run that was killed can be repeated or
/// reversed. `changes` are sorted by path.
RestoreResult restore(const RestoreJob& job, const std::vector<Change>& changes);

}  // namespace tenon
