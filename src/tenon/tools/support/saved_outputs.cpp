#include "tenon/tools/support/saved_outputs.hpp"

namespace tenon {
namespace {

void prune_outputs(const fs::path& folder) {
  std::error_code gone;  // Another tenon may be pruning too.
  std::size_t bytes = SavedOutputs::kMaxFileBytes;
  const auto oldest_kept = fs::file_time_type::clock::now() - SavedOutputs::kMaxAge;
  for (const fs::path& path : newest_first(folder)) {
    const std::size_t size = fs::file_size(path, gone);
    bytes += gone ? 0 : size;
    if (bytes > SavedOutputs::kMaxFolderBytes || fs::last_write_time(path, gone) < oldest_kept)
      try_remove(path);
  }
}

}  // namespace

SavedOutputs::File SavedOutputs::create() const {
  make_private_folders(path_);
  prune_outputs(path_);
  fs::path path = path_ / (random_hex(8) + ".txt");
  Fd fd = create_file(path);
  return {std::move(path), std::move(fd)};
}

const Workspace* SavedOutputs::folder_of(const std::string& path) {
  if (fs::path(path).parent_path() != path_ || !fs::is_directory(path_)) return nullptr;
  const std::lock_guard lock(opening_);
  return folder_ ? &*folder_ : &folder_.emplace(path_);
}

}  // namespace tenon
