// What stays the same when a folder is renamed. No function throws.
#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

/// The inode and the time of birth, since an inode alone is soon reused. "" if the path is missing,
/// or if its file system does not keep both across mounts.
std::string file_identity(const fs::path& folder);

/// The same, for storing. An overlay file system gives a folder a new time of birth at its first
/// change, so this makes that change first.
std::string settled_identity(const fs::path& folder);

/// The top folder of the file system that holds `path`, or "" if the path is missing.
fs::path mount_point_of(const fs::path& path);

}  // namespace tenon
