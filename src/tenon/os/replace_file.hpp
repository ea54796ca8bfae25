#pragma once

#include <string_view>

#include "tenon/os/workspace.hpp"

namespace tenon {

/// Creates a file with its missing folders, or replaces its content and keeps its mode and owner.
/// Readers see the old content or the new, never a part.
void replace_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes);

}  // namespace tenon
