#include "tenon/store/session_folder.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/session_images.hpp"

namespace tenon {

std::vector<fs::path> SessionFolder::all() const {
  std::vector<fs::path> paths = newest_first(folder_);
  std::erase_if(paths, [](const fs::path& path) { return path.extension() != ".jsonl"; });
  return paths;
}

fs::path SessionFolder::find(const std::string& id) const {
  std::vector<fs::path> paths = all();
  if (id.empty() && paths.empty()) throw config_error("This workspace has no session yet.");
  std::erase_if(paths, [&](const fs::path& path) { return !contains(path.stem().native(), id); });
  if (id.empty() || paths.size() == 1) return paths.front();
  throw config_error("This workspace has {} \"{}\". `tenon sessions` lists them.",
                     paths.empty() ? "no session" : "several sessions like", abbreviate(id, 80));
}

/// Runs at every start, so it makes only one system call for most sessions.
bool SessionFolder::has_room() const {
  std::size_t count = 1;
  std::size_t bytes = 0;
  try {
    const Fd folder = open_folder(folder_);
    list_folder(folder.get(), [&](std::string_view name, FileKind kind) {
      if (kind == FileKind::folder) {
        bytes += size_of(folder_ / name);  // Its images.
      } else if (const auto status = status_at(folder.get(), std::string(name))) {
        ++count;
        bytes += status->size;
      }
    });
  } catch (const std::system_error&) {  // There are no sessions yet.
  }
  return count <= kMaxSessions && bytes <= kMaxBytes;
}

fs::path SessionFolder::make_room(const fs::path& kept) const {
  std::size_t count = 1;
  std::size_t bytes = 0;
  for (const fs::path& path : has_room() ? std::vector<fs::path>() : all()) {
    bytes += size_of(path);
    if ((++count > kMaxSessions || bytes > kMaxBytes) && path != kept && path_exists(path) &&
        try_lock(path))
      remove(path);
  }
  return folder_ / (new_id() + ".jsonl");
}

std::string SessionFolder::new_id() {
  return fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::gmtime(std::time(nullptr)), random_hex(6));
}

std::size_t SessionFolder::size_of(const fs::path& session) {
  std::vector<fs::path> files = newest_first(image_folder_of(session));
  files.push_back(session);
  std::size_t bytes = 0;
  for (const fs::path& file : files) {
    std::error_code gone;
    const std::size_t size = fs::file_size(file, gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

void SessionFolder::remove(const fs::path& session) {
  remove_tree(image_folder_of(session));
  try_remove(session);
}

}  // namespace tenon
