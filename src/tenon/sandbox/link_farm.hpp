// Fills a folder that commands may change with links to the user's files. No function follows a
// link that a command has left there.
#pragma once

#include <stop_token>

#include "tenon/os/files.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// Makes a link, unless something else is at that path. Ignores failures.
void link_if_missing(const Workspace& tree, const InsidePath& path, const fs::path& target);

/// As a depth: every folder is real, and nothing is left out as a lock or an unfinished download.
inline constexpr int kWholeTree = 100;

/// Gives `folder` the shape of `source`, so that a program finds the user's downloads and can add
/// its own. Folders down to `depth` are real, and the rest are links. Small files are copied, since
/// programs update those in place. It keeps what is there, except links whose target is gone, and
/// stops after 500,000 entries. Throws Interrupted.
void mirror_with_links(const Workspace& tree, const InsidePath& folder, const fs::path& source,
                       int depth, const std::stop_token& stop);

}  // namespace tenon
