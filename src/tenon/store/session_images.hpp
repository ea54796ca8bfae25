// A session's images are files in a folder beside its own file, named by their content. Its records
// hold only their names and sizes.
#pragma once

#include "tenon/core/entry.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// It may not exist.
fs::path image_folder_of(const fs::path& session_file);

/// Throws std::system_error.
void store_images(const fs::path& session_file, const Message& message);

/// Gives their bytes to as many of the latest images as a request can hold. One whose file is lost
/// or damaged gets none.
void load_latest_images(const fs::path& session_file, std::vector<Entry>& entries);

}  // namespace tenon
