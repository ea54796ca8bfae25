#include "tenon/store/session_folder.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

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

fs::path SessionFolder::make_room() const {
  std::size_t count = 1;
  std::size_t bytes = 0;
  for (const fs::path& path : all()) {
    std::error_code gone;  // Another tenon may be making room too.
    const std::size_t size = fs::file_size(path, gone);
    bytes += gone ? 0 : size;
    if ((++count > kMaxSessions || bytes > kMaxBytes) && !gone && try_lock(path)) try_remove(path);
  }
  return folder_ /
         fmt::format("{:%Y%m%d-%H%M%S}-{}.jsonl", fmt::gmtime(std::time(nullptr)), random_hex(6));
}

}  // namespace tenon
