#include "tenon/tools/support/nearby_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Breadth first from `start`, and then from the root. Folders end in a slash.
std::vector<std::string> first_paths(const ToolEnvironment& env, const InsidePath& start,
                                     std::size_t most, const MayShow& may_show) {
  std::vector<std::string> paths;
  std::deque<InsidePath> folders = {start};
  if (start.text != ".") folders.push_back({"."});
  for (; !folders.empty() && paths.size() < most; folders.pop_front()) {
    const InsidePath folder = folders.front();
    try {
      env.workspace.list(folder, [&](std::string_view name, FileKind type) {
        const InsidePath path = folder / name;
        if (paths.size() == most || is_bulky_folder(name) || name == ".tenon") return;
        if (!is_listed({&env.areas.workspace(), path}, may_show)) return;
        paths.push_back(type == FileKind::folder ? path.text + "/" : path.text);
        if (type == FileKind::folder && path.text != start.text) folders.push_back(path);
      });
    } catch (const std::runtime_error&) {  // Missing or unreadable, so nothing there is of use.
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

bool is_listed(const Place& place, const MayShow& may_show) {
  return !place.area->paths.is_hidden_by_name(place.path) && may_show(place.name());
}

bool is_bulky_folder(std::string_view name) {
  return name == ".git" || name == "node_modules" || name == "__pycache__" || name == ".venv" ||
         (name.starts_with('.') && name.ends_with("_cache"));
}

std::string files_overview(const ToolEnvironment& env, const MayShow& may_show) {
  constexpr std::size_t kMaxLooked = 500;
  constexpr std::size_t kMaxShown = 30;
  constexpr std::size_t kMaxBytes = 700;
  const std::vector<std::string> all = first_paths(env, {"."}, kMaxLooked, may_show);
  std::vector<std::string> shown = all;
  std::erase_if(shown, [](const std::string& path) { return path.ends_with('/'); });
  if (shown.size() > kMaxShown || shown.empty() || all.size() == kMaxLooked) {
    shown = all;
    std::erase_if(shown, [](const std::string& path) { return path.find('/') < path.size() - 1; });
  }
  std::string line;
  for (const std::string& path : shown) {
    if (line.size() + path.size() > kMaxBytes) return line + " and more";
    if (!contains(path, "\n")) line += (line.empty() ? "" : ", ") + make_valid_utf8(path);
  }
  return line.empty() ? "none" : line;
}

std::vector<std::string> paths_starting_with(const ToolEnvironment& env, const std::string& start,
                                             const MayShow& may_show) {
  const std::string written_folder = start.substr(0, start.rfind('/') + 1);
  const std::string_view part = std::string_view(start).substr(written_folder.size());
  std::vector<std::string> paths;
  try {
    const Place folder = env.areas.for_reading(written_folder + ".");
    folder.tree().list(folder.path, [&](std::string_view name, FileKind type) {
      if (!name.starts_with(part) || (part.empty() && name.starts_with('.'))) return;
      if (!is_listed(folder / name, may_show)) return;
      paths.push_back(
          fmt::format("{}{}{}", written_folder, name, type == FileKind::folder ? "/" : ""));
    });
  } catch (const std::runtime_error&) {  // It is missing, or out of bounds.
  }
  std::ranges::sort(paths);
  return paths;
}

std::string suggest_paths(const ToolEnvironment& env, const InsidePath& missing,
                          const MayShow& may_show) {
  constexpr std::size_t kMaxLooked = 5000;
  constexpr std::size_t kMaxSuggested = 3;
  constexpr double kNear = 0.7;
  std::vector<std::pair<double, std::string>> near;
  for (const std::string& path : first_paths(env, missing.parent(), kMaxLooked, may_show)) {
    const InsidePath bare{path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0))};
    const double likeness = name_similarity(missing.name(), bare.name());
    if (likeness >= kNear)
      near.emplace_back(-likeness - name_similarity(missing.text, bare.text) / 10, path);
  }
  if (near.empty()) return fmt::format("The files are: {}", files_overview(env, may_show));
  std::ranges::sort(near);
  near.resize(std::min(near.size(), kMaxSuggested));
  std::string names;
  for (const auto& [rank, path] : near) names += (names.empty() ? "" : " or ") + path;
  return fmt::format("Did you mean {}?", names);
}

}  // namespace tenon
