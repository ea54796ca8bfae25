#include "tenon/sandbox/denied_paths.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/git_repository.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

/// It looks only at the last part of the line's pattern, so it may wrongly say yes.
bool may_set_filter(std::string_view line, const Grant& grant) {
  if (!contains(line, "filter")) return false;
  const std::string_view pattern = split_first_word(trim(line)).first;
  if (pattern.starts_with('"') || pattern.starts_with("[attr]")) return true;
  const std::string last(pattern.substr(pattern.rfind('/') + 1));
  return std::ranges::any_of(grant.blanks, [&](const BlankFile& blank) {
    return matches_glob(last, ascii_lower(blank.path.filename().native()));
  });
}

/// A repository's own filters, such as those of Git LFS and git-crypt, win over tenon's.
bool may_have_own_filter(const fs::path& worktree, const Grant& grant) {
  const fs::path own = git_folder_of(worktree);
  const fs::path common = own / read_git_file(own / "commondir");
  if (contains(ascii_lower(read_or_empty(common / "config")), "attributesfile")) return true;
  std::string attributes = read_or_empty(common / "info/attributes");
  for (fs::path folder = grant.path; folder != worktree;) {
    folder = folder.parent_path();
    attributes += "\n" + read_or_empty(folder / ".gitattributes");
  }
  attributes = ascii_lower(attributes);
  return std::ranges::any_of(split_lines(attributes),
                             [&](std::string_view line) { return may_set_filter(line, grant); });
}

/// Returns nothing if git would not take a blank for the file.
std::optional<BlankFile> blank_for(const fs::path& path, const IndexedFile& indexed) {
  if (!S_ISREG(indexed.mode) || indexed.is_announced) return std::nullopt;
  std::size_t size = indexed.size;
  if (size ==
      0) {  // git also stores this if it must compare the content, or has never seen the file.
    const auto real = status_at(AT_FDCWD, path);
    if (!real) return std::nullopt;
    size = real->size;
  }
  if (size > DeniedPaths::kMaxBlankBytes) return std::nullopt;
  return BlankFile{path, size, (indexed.mode & S_IXUSR) != 0, true};
}

void add_folder_blanks(Grant& grant, const fs::path& worktree, const IndexedFiles& files,
                       std::size_t& room) {
  const std::string start = grant.path.lexically_relative(worktree) / "";
  for (auto file = files.lower_bound(start); file != files.end() && file->first.starts_with(start);
       ++file) {
    if (file->second.is_skipped) continue;
    const fs::path path = worktree / file->first;
    std::optional<BlankFile> blank = room > 0 ? blank_for(path, file->second) : std::nullopt;
    if (blank) {
      grant.blanks.push_back(std::move(*blank));
      --room;
      continue;
    }
    grant.git_obstacle = path;
    if (room == 0) return;
  }
}

void add_file_blank(Grant& grant, const fs::path& worktree, const IndexedFiles& files) {
  const auto file = files.find(grant.path.lexically_relative(worktree));
  const auto blank = file == files.end() ? std::nullopt : blank_for(grant.path, file->second);
  if (file != files.end() && !blank) grant.git_obstacle = grant.path;
  const std::size_t one_line = fmt::formatted_size("# {}\n", kStandInMark);
  grant.blanks = {blank.value_or(BlankFile{grant.path, one_line})};
}

}  // namespace

void DeniedPaths::add_blanks(std::vector<Guard>& guards) {
  std::map<fs::path, std::vector<Grant*>> by_worktree;
  for (Guard& guard : guards) {
    if (guard.kind == GuardKind::denied && guard.grant.access == Access::none && guard.inode != 0)
      by_worktree[worktree_above(guard.grant.path)].push_back(&guard.grant);
  }
  std::size_t room = kMaxBlanksInFolders;
  for (const auto& [worktree, grants] : by_worktree) {
    const Index& index = index_of(worktree, grants);
    for (Grant* grant : grants) {
      std::error_code missing;
      fs::is_directory(grant->path, missing)
          ? add_folder_blanks(*grant, worktree, index.files, room)
          : add_file_blank(*grant, worktree, index.files);
      const fs::path tracked = first_tracked(grant->blanks);
      if (!tracked.empty() && (index.is_split || may_have_own_filter(worktree, *grant)))
        grant->git_obstacle = tracked;
    }
  }
}

const DeniedPaths::Index& DeniedPaths::index_of(const fs::path& worktree,
                                                const std::vector<Grant*>& grants) {
  const fs::path git_folder = git_folder_of(worktree);
  Index now;
  if (const auto status = status_at(AT_FDCWD, git_folder / "index"))
    now.version = {status->inode, nanoseconds(status->changed)};
  for (const Grant* grant : grants) now.denied.insert(grant->path.lexically_relative(worktree));
  Index& known = indexes_[worktree];
  if (known.version == now.version && known.denied == now.denied) return known;
  const auto is_denied = [&](std::string_view path) {
    // A command can write the index, and such a path would lead out of the denied folder.
    if (contains(path, "..") && contains("/" + std::string(path) + "/", "/../")) return false;
    for (std::size_t end = path.size(); end != std::string_view::npos; end = path.rfind('/')) {
      path = path.substr(0, end);
      if (now.denied.contains(path)) return true;
    }
    return false;
  };
  now.files = read_git_index(worktree, is_denied);
  for (const fs::path& file : newest_first(git_folder)) {
    if (!file.filename().native().starts_with("sharedindex.")) continue;
    now.files.merge(read_git_index(worktree, is_denied, file.filename()));
    now.is_split = true;
    break;
  }
  return known = std::move(now);
}

fs::path source_of(const BlankFile& blank, const fs::path& folder) {
  constexpr std::time_t kYear2000 = 946'684'800;  // So that build tools make nothing again for it.
  fs::path source = folder / fmt::format("{}{}", blank.size, blank.is_executable ? "x" : "");
  const auto status = status_at(AT_FDCWD, source);
  if (status && status->modified.tv_sec == kYear2000) return source;
  try {
    make_private_folders(folder);
    const Fd file = write_private_file(source, blank_stand_in(blank.size));
    if (blank.is_executable) change_mode(file, S_IRWXU, source.native());
    set_modified_time(file.get(), kYear2000);
    return source;
  } catch (const std::system_error&) {  // Commands must run even if the state is unwritable.
    return {};
  }
}

fs::path first_tracked(const std::vector<BlankFile>& blanks) {
  const auto found = std::ranges::find_if(blanks, &BlankFile::is_tracked);
  return found == blanks.end() ? fs::path() : found->path;
}

}  // namespace tenon
