#include "tenon/tools/support/saved_outputs.hpp"

#include "tenon/os/sha256.hpp"

namespace tenon {
namespace {

bool is_being_written(const fs::path& path) {
  try {
    return !try_lock(open_for_reading(path), LockType::exclusive);
  } catch (const std::system_error&) {
    return false;
  }
}

void prune_outputs(const fs::path& folder) {
  std::error_code gone;  // Another tenon may be pruning too.
  std::size_t bytes = SavedOutputs::kMaxFileBytes;
  const auto oldest_kept = fs::file_time_type::clock::now() - SavedOutputs::kMaxAge;
  for (const fs::path& path : newest_first(folder)) {
    const std::size_t size = fs::file_size(path, gone);
    bytes += gone ? 0 : size;
    if ((bytes > SavedOutputs::kMaxFolderBytes || fs::last_write_time(path, gone) < oldest_kept) &&
        !is_being_written(path))
      try_remove(path);
  }
}

}  // namespace

SavedOutputs::File SavedOutputs::create() const {
  make_private_folders(path_);
  prune_outputs(path_);
  fs::path path = path_ / (random_hex(8) + ".txt");
  Fd fd = open_for_appending(path);
  try_lock(fd, LockType::shared);
  return {std::move(path), std::move(fd)};
}

fs::path SavedOutputs::save(std::string_view bytes) const {
  const File file = create();
  write_all(file.fd.get(), bytes, "write");
  fs::path named = path_ / (sha256(bytes).substr(0, 12) + ".txt");
  fs::rename(file.path, named);
  return named;
}

}  // namespace tenon
