#include "tenon/sandbox/denied_paths.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "tenon/core/text.hpp"
#include "tenon/os/git_repository.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

/// A repository's own filters, such as those of Git LFS and git-crypt, win over tenon's.
bool may_have_own_filter(const fs::path& worktree, const fs::path& denied) {
  const auto has = [](const fs::path& file, std::string_view word) {
    return contains(ascii_lower(read_or_empty(file)), word);
  };
  for (fs::path folder = denied; folder != worktree;) {
    folder = folder.parent_path();
    if (has(folder / ".gitattributes", "filter")) return true;
  }
  const fs::path own = git_folder_of(worktree);
  const fs::path common = own / read_git_file(own / "commondir");
  return has(common / "info/attributes", "filter") || has(common / "config", "attributesfile");
}

/// Returns nothing if git would not take a blank for the file.
std::optional<BlankFile> blank_for(const fs::path& path, const IndexedFile& indexed) {
  // git stores the size 0 for a file that it must compare by content.
  const auto real = indexed.size == 0 ? status_at(AT_FDCWD, path) : std::nullopt;
  const std::size_t size = real ? real->size : indexed.size;
  if (!S_ISREG(indexed.mode) || size > DeniedPaths::kMaxBlankBytes) return std::nullopt;
  return BlankFile{path, size, (indexed.mode & S_IXUSR) != 0};
}

void add_tracked_blanks(Grant& grant, const fs::path& worktree, const IndexedFiles& files) {
  const std::string top = grant.path.lexically_relative(worktree);
  std::error_code missing;
  const bool is_folder = fs::is_directory(grant.path, missing);
  // '0' follows '/'.
  const auto [first, end] =
      is_folder ? std::pair(files.lower_bound(top + "/"), files.lower_bound(top + "0"))
                : files.equal_range(top);
  for (auto file = first; file != end; ++file) {
    const fs::path path = worktree / file->first;
    const std::optional<BlankFile> blank = grant.blanks.size() < DeniedPaths::kMaxBlanksInFolder
                                               ? blank_for(path, file->second)
                                               : std::nullopt;
    if (!blank) {
      grant.git_obstacle = path;
      break;
    }
    grant.blanks.push_back(*blank);
  }
  if (!grant.blanks.empty() && may_have_own_filter(worktree, grant.path))
    grant.git_obstacle = grant.blanks.front().path;
  if (grant.blanks.empty() && !is_folder)
    grant.blanks.push_back({grant.path, kStandInMark.size() + std::string_view("# \n").size()});
}

}  // namespace

void DeniedPaths::add_blanks(std::vector<Guard>& guards) {
  std::map<fs::path, std::vector<Grant*>> by_worktree;
  for (Guard& guard : guards) {
    if (guard.kind == GuardKind::denied && guard.grant.access == Access::none && guard.inode != 0)
      by_worktree[worktree_above(guard.grant.path)].push_back(&guard.grant);
  }
  for (const auto& [worktree, grants] : by_worktree) {
    const IndexedFiles& files = tracked_files(worktree, grants);
    for (Grant* grant : grants) add_tracked_blanks(*grant, worktree, files);
  }
}

const IndexedFiles& DeniedPaths::tracked_files(const fs::path& worktree,
                                               const std::vector<Grant*>& grants) {
  Index now;
  if (const auto status = status_at(AT_FDCWD, git_folder_of(worktree) / "index"))
    now.version = {status->inode, nanoseconds(status->changed)};
  for (const Grant* grant : grants) now.denied.insert(grant->path.lexically_relative(worktree));
  Index& known = indexes_[worktree];
  if (known.version == now.version && known.denied == now.denied) return known.files;
  now.files = read_git_index(worktree, [&](std::string_view path) {
    // A command can write the index, and such a path would lead out of the denied folder.
    if (contains(path, "..") && contains("/" + std::string(path) + "/", "/../")) return false;
    for (std::size_t end = path.size(); end != std::string_view::npos; end = path.rfind('/')) {
      path = path.substr(0, end);
      if (now.denied.contains(path)) return true;
    }
    return false;
  });
  known = std::move(now);
  return known.files;
}

}  // namespace tenon
