#pragma once

#include <string>

#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// Describes a change for the user: a summary line, and a unified diff for a text file.
std::string change_diff(UndoStore& store, const Change& change);

}  // namespace tenon
