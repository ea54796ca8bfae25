#pragma once

#include <string>

#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// A change for people: a line that says what happened, and a unified diff where there is text.
std::string change_diff(UndoStore& store, const Change& change);

}  // namespace tenon
