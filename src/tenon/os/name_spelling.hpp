#pragma once

#include "tenon/os/workspace.hpp"

namespace tenon {

/// Two names can look the same and differ in their bytes: macOS stores accents apart from their
/// letters, and names screenshots with a narrow space. Each part of `path` that does not exist is
/// replaced by the one entry that differs from it only in such ways. The result may contain links.
std::string with_real_spelling(const Workspace& tree, const InsidePath& path);

/// False if no other name can look the same.
bool has_other_spellings(std::string_view path);

}  // namespace tenon
