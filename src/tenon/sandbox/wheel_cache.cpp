#include "tenon/sandbox/wheel_cache.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/link_farm.hpp"

namespace tenon {
namespace {

std::string normalised(std::string_view text) {
  std::string plain = ascii_lower(text);
  std::ranges::replace(plain, '-', '_');
  return plain;
}

/// The nearest lock file, or else the folder's own lists of packages.
std::vector<fs::path> package_lists(const fs::path& folder) {
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (path_exists(above / "uv.lock")) return {above / "uv.lock"};
  }
  return {folder / "pyproject.toml", folder / "requirements.txt"};
}

std::string text_of(const fs::path& list) {
  constexpr std::size_t kMaxBytes = 32'000'000;
  try {
    return normalised(read_small_file(list, kMaxBytes).value_or(""));
  } catch (const std::runtime_error&) {  // uv reports that itself.
    return "";
  }
}

}  // namespace

void WheelCache::list_packages(const std::stop_token& stop) {
  std::error_code gone;
  for (const auto& package : fs::directory_iterator(source_, gone)) {
    throw_if_stopped(stop);
    for (const auto& entry : fs::directory_iterator(package, gone)) {
      if (entry.path().extension() == ".dist-info")
        unmirrored_[package.path().filename()] = normalised(entry.path().stem().native());
    }
  }
  is_listed_ = true;
}

void WheelCache::mirror_wanted(const Workspace& home, std::string_view command,
                               const fs::path& folder, const std::stop_token& stop) {
  const std::vector<fs::path> lists = package_lists(folder);
  std::string request(command);
  for (const fs::path& list : lists) {
    if (const auto status = status_at(-1, list))
      request += fmt::format("\n{} {}", list.string(), nanoseconds(status->changed));
  }
  if (handled_.contains(request)) return;
  if (!is_listed_) list_packages(stop);
  std::string names = normalised(command);
  std::string versions;  // A lock file has the names of the wheels.
  for (const fs::path& list : lists)
    (list.extension() == ".lock" ? versions : names) += text_of(list);
  std::erase_if(unmirrored_, [&](const auto& item) {
    const auto& [entry, package] = item;
    if (!contains(names, package.substr(0, package.rfind('_'))) && !contains(versions, package))
      return false;
    mirror_with_links(home, InsidePath{name_} / entry, source_ / entry, kWholeTree, stop);
    return true;
  });
  handled_.insert(std::move(request));
}

}  // namespace tenon
