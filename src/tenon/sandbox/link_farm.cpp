#include "tenon/sandbox/link_farm.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "tenon/core/error.hpp"

namespace tenon {
namespace {

using Listing = std::map<std::string, FileKind, std::less<>>;

Listing listing_of(const Fd& folder) {
  Listing entries;
  list_folder(folder.get(),
              [&](std::string_view name, FileKind kind) { entries.emplace(name, kind); });
  return entries;
}

/// A lock that is a link could not be taken, and an unfinished download is of no use.
bool is_transient(std::string_view name, FileKind kind) {
  if (kind == FileKind::folder) return name == ".locks";
  return name.ends_with(".lock") || name.ends_with(".lck") || name == "lock" ||
         name.ends_with(".part") || name.ends_with(".incomplete") ||
         name.ends_with(".lastUpdated") || name == "urls.txt" || name == "urls";
}

class LinkFarmer {
 public:
  LinkFarmer(bool is_whole, const std::stop_token& stop) : is_whole_(is_whole), stop_(stop) {}

  void fill(const Fd& folder, const fs::path& source, int depth) {
    throw_if_stopped(stop_);
    const Fd source_folder(::open(source.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder || !source_folder || entries_ > kMaxEntries) return;
    const Listing theirs = listing_of(source_folder);
    const Listing ours = listing_of(folder);
    entries_ += theirs.size();
    for (const auto& [name, kind] : ours) {
      if (kind == FileKind::link && !theirs.contains(name)) remove_if_dangling(folder, name);
    }
    for (const auto& [name, kind] : theirs) {
      if (!is_whole_ && is_transient(name, kind)) continue;
      if (kind == FileKind::folder && depth > 1) {
        if (!ours.contains(name)) ::mkdirat(folder.get(), name.c_str(), 0777);
        fill(Fd(::openat(folder.get(), name.c_str(),
                         O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)),
             source / name, depth - 1);
      } else if (!ours.contains(name)) {
        add_entry(folder, source / name);
      }
    }
  }

 private:
  static constexpr std::size_t kMaxEntries = 500'000;
  static constexpr std::size_t kMaxCopiedBytes = 4096;

  static void remove_if_dangling(const Fd& folder, const std::string& name) {
    if (::faccessat(folder.get(), name.c_str(), F_OK, 0) != 0)
      ::unlinkat(folder.get(), name.c_str(), 0);
  }

  static void add_entry(const Fd& folder, const fs::path& source) {
    const std::string name = source.filename();
    const auto status = status_at(AT_FDCWD, source);
    if (status && status->is_file() && status->size <= kMaxCopiedBytes) {
      const Fd copy(::openat(folder.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             status->mode | S_IWUSR));
      if (copy) write_all(copy.get(), read_or_empty(source), name);
    } else {
      [[maybe_unused]] const int failed = ::symlinkat(source.c_str(), folder.get(), name.c_str());
    }
  }

  bool is_whole_;
  const std::stop_token& stop_;
  std::size_t entries_ = 0;
};

}  // namespace

void link_if_missing(const Workspace& tree, const InsidePath& path, const fs::path& target) {
  try {
    if (tree.status(path)) return;
    [[maybe_unused]] const int failed =
        ::symlinkat(target.c_str(), tree.make_folders(path.parent()).get(), path.name().c_str());
  } catch (const std::runtime_error&) {  // One of its folders is a link already.
  }
}

void mirror_with_links(const Workspace& tree, const InsidePath& folder, const fs::path& source,
                       int depth, const std::stop_token& stop) {
  try {
    tree.make_folders(folder);
    LinkFarmer(depth == kWholeTree, stop)
        .fill(tree.open(folder, O_RDONLY | O_DIRECTORY), source, depth);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {  // The program downloads what it does not find.
  }
}

}  // namespace tenon
