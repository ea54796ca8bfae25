#pragma once

#include "tenon/sandbox/areas.hpp"

namespace tenon {

/// Removes Python's cached bytecode for these absolute paths. Python trusts it if the source has
/// the same size and the same time in whole seconds, which two quick edits can give.
void remove_bytecode_of(const std::vector<fs::path>& sources, const Areas& areas);

}  // namespace tenon
