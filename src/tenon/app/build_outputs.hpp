// What a build tool makes among a project's files. Such a file is not the user's work, and is no
// part of a check.
#pragma once

#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// For a compiled program, and for a file that a command has changed in a folder such as `dist`.
bool is_build_output(UndoStore& store, const Change& change);

/// Undo gives a restored file the present time, so a build tool would take an old output for a
/// fresh one. This makes the file older than its sources. Does nothing if it is no regular file.
void mark_outdated(const Workspace& tree, const InsidePath& path);

}  // namespace tenon
