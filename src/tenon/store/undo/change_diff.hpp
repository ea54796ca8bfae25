#pragma once

#include <string>

#include "tenon/core/undo_history.hpp"
#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

/// Prints a summary line for each change, and a unified diff for each text file. `encoding` applies
/// to files that have no BOM.
void print_changes(UndoStore& store, const std::vector<Change>& changes, std::string_view encoding,
                   const DiffSink& print, const std::stop_token& stop);

/// Returns a line for each change. Of a folder that undo does not copy, it lists only the `most`
/// changes that are nearest to its top, and counts the rest.
std::vector<std::string> summarised(std::vector<Change> changes, std::size_t most,
                                    const std::function<std::string(const Change&)>& line);

}  // namespace tenon
