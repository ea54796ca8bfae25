#include "tenon/os/git_repository.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::int64_t branch_change_time(const fs::path& worktree) {
  constexpr std::string_view kStart = "ref: ";
  const fs::path own = git_folder_of(worktree);
  const fs::path common = own / read_git_file(own / "commondir");
  const std::string head = read_git_file(own / "HEAD");
  const std::string branch = head.starts_with(kStart) ? head.substr(kStart.size()) : "";
  // A branch has no file of its own after `git gc`, or in the reftable format.
  for (const fs::path& file : {branch.empty() ? own / "HEAD" : common / branch,
                               common / "logs" / branch, common / "reftable/tables.list"}) {
    if (const auto status = status_at(AT_FDCWD, file)) return nanoseconds(status->modified);
  }
  return 0;
}

}  // namespace

std::string read_git_file(const fs::path& path) {
  return std::string(trim(without_bom(read_or_empty(path))));
}

fs::path git_folder_of(const fs::path& worktree) {
  constexpr std::string_view kStart = "gitdir:";
  const std::string pointer = read_git_file(worktree / ".git");
  return pointer.starts_with(kStart) ? worktree / trim(pointer.substr(kStart.size()))
                                     : worktree / ".git";
}

fs::path worktree_above(const fs::path& path) {
  fs::path folder = path.parent_path();
  while (folder.has_relative_path() && !path_exists(folder / ".git")) folder = folder.parent_path();
  return folder;
}

bool has_head_moved_since(const fs::path& worktree, std::int64_t time) {
  const fs::path own = git_folder_of(worktree);
  const auto head = status_at(AT_FDCWD, own / "HEAD");
  if (branch_change_time(worktree) <= time && !(head && nanoseconds(head->modified) > time))
    return false;
  const std::string log = read_git_file(own / "logs/HEAD");
  // `git gc` changes those times too, but adds no line "OLD NEW AUTHOR <ADDRESS> SECONDS ZONE".
  return log.empty() || std::ranges::any_of(split_lines(log), [&](std::string_view line) {
           const std::vector<std::string_view> words = split(line, ' ');
           const std::string rest(line.substr(line.find('>') + 1));
           return words.size() > 2 && words[0] != words[1] &&
                  std::atoll(rest.c_str()) >= time / 1'000'000'000;
         });
}

std::optional<Repository> repository_at(const fs::path& folder) {
  const fs::path own = real_path(git_folder_of(folder));
  if (own.empty() || !path_exists(own / "HEAD")) return std::nullopt;
  if (is_beneath(own, folder)) return Repository{folder, folder, own};
  if (real_path(own / read_git_file(own / "gitdir")) != folder / ".git") return std::nullopt;
  return Repository{folder, folder, real_path(own / read_git_file(own / "commondir"))};
}

std::vector<fs::path> worktree_links(const Repository& repository) {
  std::vector<fs::path> links;
  for (const fs::path& own : newest_first(repository.git_folder / "worktrees")) {
    const fs::path link = real_path(own / read_git_file(own / "gitdir"));
    if (link.filename() == ".git" && read_git_file(link).starts_with("gitdir:") &&
        real_path(git_folder_of(link.parent_path())) == own)
      links.push_back(link);
  }
  return links;
}

std::optional<Repository> find_repository(const fs::path& folder, const fs::path& home) {
  const auto start = status_at(AT_FDCWD, folder);
  for (fs::path above = folder; start && above.has_relative_path() && !is_beneath(home, above);
       above = above.parent_path()) {
    const auto status = status_at(AT_FDCWD, above);
    if (!status || (status->mode & S_ISVTX) != 0 ||
        (status->owner != start->owner && status->owner != ::geteuid()))
      break;
    if (!path_exists(above / ".git")) continue;
    if (auto own = repository_at(above)) return own;
    const fs::path module = real_path(git_folder_of(above));
    const std::optional<Repository> super = find_repository(above.parent_path(), home);
    if (!super || !is_beneath(module, super->git_folder)) break;
    return Repository{above, super->top, super->git_folder};
  }
  return std::nullopt;
}

}  // namespace tenon
