#include "tenon/providers/local/store.hpp"

#include <algorithm>
#include <vector>

#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {

fs::path ModelStore::blob(const std::string& digest) const {
  return models() / "blobs" / ("sha256-" + digest);
}

std::optional<ImportedModel> ModelStore::imported(const std::string& stored_name) const {
  const auto blob_of = [&](const Json& layer) {
    return blob(fs::path(replace_all(string_member(layer, "digest"), "sha256:", "")).filename());
  };
  const Json manifest =
      json_or_null(read_or_empty(manifests() / replace_all(stored_name, ":", "/")));
  const Json config = json_or_null(read_or_empty(blob_of(member(manifest, "config"))));
  const std::string type = string_member(config, "file_type");
  for (const Json& layer : array_member(manifest, "layers")) {
    if (string_member(layer, "mediaType").ends_with(".model") && path_exists(blob_of(layer)))
      return ImportedModel{blob_of(layer), type == "F16" || type == "BF16" || type == "F32"};
  }
  return std::nullopt;
}

fs::path ModelStore::links_of(const std::string& stored_name) const {
  return root_ / "gguf-1" / sha256(stored_name).substr(0, 16);
}

void ModelStore::link(const std::string& stored_name, const ModelPaths& files) const {
  if (!linked_files(stored_name).empty()) return;
  const fs::path folder = links_of(stored_name);
  const fs::path draft = folder.string() + "-" + random_hex(8);
  make_private_folders(draft);
  for (const auto& [name, file] : files)
    fs::create_symlink(is_beneath(file, root_) ? file.lexically_relative(folder) : file,
                       draft / name);
  remove_tree(folder);
  std::error_code made_by_another;
  fs::rename(draft, folder, made_by_another);
  remove_tree(draft);
}

std::vector<fs::path> ModelStore::linked_files(const std::string& stored_name) const {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(links_of(stored_name), missing)) {
    if (real_path(entry.path()).empty()) return {};
    files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void ModelStore::remove_if_unused(const std::string& digest) const {
  for (const fs::path& folder : {manifests(), links_of("").parent_path()}) {
    std::error_code missing;
    for (const auto& entry : fs::recursive_directory_iterator(folder, missing)) {
      const std::string text = entry.is_symlink() ? fs::read_symlink(entry.path()).string()
                                                  : read_or_empty(entry.path());
      if (contains(text, digest)) return;
    }
  }
  try_remove(blob(digest));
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
  if (const fs::path real = real_path(file);
      real.parent_path() == real_path(blob("").parent_path()))
    return real.filename().string().substr(blob("").filename().native().size());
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
