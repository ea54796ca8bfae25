#include "tenon/sandbox/sensitive_path_index.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {
namespace {

bool is_suspect(const InsidePath& folder, std::string_view name, bool is_folder) {
  return is_read_only_name(name) ||
         (!is_folder && suspicion_of((folder / name).text) != Suspicion::none);
}

}  // namespace

bool SensitivePathIndex::update(const std::stop_token& stop) {
  if (follow_reports()) return true;
  is_current_ = false;  // In case the walk throws.
  is_current_ = walk(stop);
  return is_current_;
}

/// False if it takes a walk.
bool SensitivePathIndex::follow_reports() {
  const std::optional<TreeWatch::Changes> changes = watch_.take();
  if (!changes || !is_current_) return false;
  for (const auto& [text, is_folder] : *changes) {
    if (is_folder) return false;
    const InsidePath path{text};
    const auto holds_it = [&](const InsidePath& folder) { return path.is_within(folder); };
    if (is_suspect(path.parent(), path.name(), false) && std::ranges::none_of(closed_, holds_it))
      suspects_.insert(text);
  }
  return true;
}

bool SensitivePathIndex::walk(const std::stop_token& stop) {
  suspects_.clear();
  closed_.clear();
  std::vector<InsidePath> pending = {{"."}};
  for (std::size_t visited = 1; !pending.empty(); ++visited) {
    throw_if_stopped(stop);
    if (visited > kMaxFolders) return false;
    if (visited + suspects_.size() > kWorthWatching && watch_.start()) return walk(stop);
    const InsidePath path = std::move(pending.back());
    pending.pop_back();
    const Fd folder = open(path);
    if (!folder) continue;
    watch_.add(path, folder);
    const Listing& listing = listing_of(path, folder);
    for (const std::string& name : listing.suspects) suspects_.insert((path / name).text);
    for (const std::string& name : listing.subfolders) pending.push_back(path / name);
  }
  return true;
}

/// None if it is gone, or closed.
Fd SensitivePathIndex::open(const InsidePath& path) {
  constexpr std::size_t kMaxPathBytes = 3500;  // Leaves room for a name, within PATH_MAX.
  Fd folder = workspace_.open_if_there(path, O_PATH | O_NOFOLLOW | O_DIRECTORY);
  if (!folder) return {};
  const bool is_too_deep = workspace_.root().native().size() + path.text.size() >= kMaxPathBytes;
  if (!is_too_deep && ::faccessat(folder.get(), ".", R_OK | X_OK, 0) == 0) return folder;
  closed_.push_back(path);
  return {};
}

const SensitivePathIndex::Listing& SensitivePathIndex::listing_of(const InsidePath& path,
                                                                  const Fd& folder) {
  const struct stat status = status_of(folder.get());
  Listing& listing = listings_[path.text];
  if (listing.inode == status.st_ino && listing.changed.tv_sec == status.st_ctim.tv_sec &&
      listing.changed.tv_nsec == status.st_ctim.tv_nsec) {
    return listing;
  }
  listing = {};
  // A second change within one tick of the file system's clock would leave the time as it is.
  const bool settled = std::time(nullptr) - status.st_ctim.tv_sec > 2;
  for_each_entry(folder.get(), [&](std::string_view name, unsigned char type) {
    if (is_suspect(path, name, type == DT_DIR)) listing.suspects.emplace_back(name);
    if (type == DT_DIR && !is_git_name(name)) listing.subfolders.emplace_back(name);
  });
  if (settled) std::tie(listing.changed, listing.inode) = std::tie(status.st_ctim, status.st_ino);
  return listing;
}

}  // namespace tenon
