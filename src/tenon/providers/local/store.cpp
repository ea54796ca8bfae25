#include "tenon/providers/local/store.hpp"

#include <vector>

#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {

fs::path ModelStore::blob(const std::string& digest) const {
  return models() / "blobs" / ("sha256-" + digest);
}

bool ModelStore::has_model(const std::string& stored_name) const {
  return path_exists(models() / "manifests/registry.ollama.ai" /
                     replace_all(stored_name, ":", "/"));
}

fs::path ModelStore::partial(const std::string& name) const {
  make_private_folders(root_ / "partial");
  return root_ / "partial" / name;
}

Fd ModelStore::lock(const EventSink& emit, const std::stop_token& stop) const {
  for (bool told = false;; told = true) {
    if (std::optional<Fd> held = try_lock(root_ / "lock")) return std::move(*held);
    if (!told) emit(ProgressEvent{"Waiting for another tenon that is setting up a model"});
    sleep_for(std::chrono::milliseconds(100), stop);
  }
}

void ModelStore::move_in(const fs::path& file, const std::string& digest) const {
  // Sync first, so that a power failure can't leave an incomplete file under a blob's name.
  sync_file(open_for_reading(file).get(), "Cannot store " + file.string());
  make_private_folders(blob(digest).parent_path());
  fs::rename(file, blob(digest));
}

std::string ModelStore::add_copy(const fs::path& file, const EventSink& emit,
                                 const std::stop_token& stop) const {
  const fs::path copy = partial("copy");
  const std::string what = "Cannot write " + copy.string();
  const Fd from = open_for_reading(file);
  const Fd to = open_for_appending(copy);
  truncate_file(to.get(), what);
  ProgressMeter meter(emit, "Importing " + file.filename().string(), fs::file_size(file));
  Sha256 hash;
  std::size_t done = 0;
  for_each_chunk(from.get(), file, stop, [&](std::string_view chunk) {
    hash.add(chunk);
    write_all(to.get(), chunk, what);
    meter.reach(done += chunk.size());
  });
  std::string digest = hash.finish();
  move_in(copy, digest);
  return digest;
}

void for_each_chunk(int fd, const fs::path& path, const std::stop_token& stop,
                    const std::function<void(std::string_view)>& take) {
  std::vector<char> buffer(std::size_t{1} << 20U);
  while (const std::size_t size = read_some(fd, buffer, path.native())) {
    throw_if_stopped(stop);
    take({buffer.data(), size});
  }
}

}  // namespace tenon
