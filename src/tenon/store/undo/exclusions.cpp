#include "tenon/store/undo/exclusions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/os/git_repository.hpp"
#include "tenon/os/open_files.hpp"

namespace tenon {
namespace {

constexpr std::array<std::string_view, 4> kJournalEndings = {"-wal", "-shm", "-journal", ".wal"};

/// Servers keep these in a folder of data files, most of which they open only now and then.
constexpr std::array kDataFolderLocks = {"LOCK", "lock.mdb", "mongod.lock", "WiredTiger.lock",
                                         "ibdata1"};

/// PostgreSQL locks no file. The process of another user's server may not be visible.
bool has_running_postgres(const fs::path& folder) {
  const auto status = status_at(-1, folder / "postmaster.pid");
  if (!status || !path_exists(folder / "PG_VERSION")) return false;
  const long pid = std::atol(read_or_empty(folder / "postmaster.pid").c_str());
  const auto self = status_at(-1, "/proc/self/task");
  return (self && status->owner != self->owner) ||
         real_path(fmt::format("/proc/{}/cwd", pid)) == folder;
}

bool is_data_folder_in_use(const fs::path& folder, const OpenFiles& open) {
  return has_running_postgres(folder) ||
         std::ranges::any_of(kDataFolderLocks,
                             [&](const char* name) { return open.has(folder / name); });
}

}  // namespace

std::string_view database_of(std::string_view path) {
  for (const std::string_view ending : kJournalEndings) {
    if (path.ends_with(ending)) return path.substr(0, path.size() - ending.size());
  }
  return path;
}

std::map<std::string, std::string> paths_in_use(const Workspace& workspace,
                                                const std::vector<Change>& changes) {
  const OpenFiles open;
  std::map<std::string, bool> folders;
  std::map<std::string, std::string> used;
  for (const Change& change : changes) {
    const std::string database = workspace.root() / database_of(change.path.text);
    bool is_used = open.has(database) || std::ranges::any_of(kJournalEndings, [&](auto ending) {
                     return open.has(database + std::string(ending));
                   });
    for (InsidePath folder = change.path.parent(); !is_used && folder.text != ".";
         folder = folder.parent()) {
      const auto [known, is_new] = folders.try_emplace(folder.text);
      if (is_new) known->second = is_data_folder_in_use(workspace.root() / folder.text, open);
      is_used = known->second;
    }
    if (is_used) used[change.path.text] = "a running program has it open";
  }
  return used;
}

bool has_commit_since(const Workspace& workspace, const std::vector<Change>& changes,
                      std::int64_t time) {
  std::set<fs::path> seen;
  for (const Change& change : changes) {
    for (fs::path folder = workspace.root() / change.path.text; folder.has_relative_path();) {
      folder = folder.parent_path();
      if (!seen.insert(folder).second) break;
      if (!path_exists(folder / ".git")) continue;
      if (has_head_moved_since(folder, time)) return true;
      break;
    }
  }
  return false;
}

}  // namespace tenon
