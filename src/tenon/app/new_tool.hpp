#pragma once

#include "tenon/core/registry.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

/// Writes a working tool into the workspace's `.tenon/tools`, and returns its path. `name` ends in
/// `.sh` for a script. If the folder was trusted or empty, it is trusted with the new file too.
/// Throws Error if the name is invalid or taken.
fs::path write_new_tool(const Configuration& config, const Registry& registry,
                        const std::string& name);

}  // namespace tenon
