#include "tenon/sandbox/sensitive_path_index.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/read_ahead.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {
namespace {

void erase_within(std::set<std::string>& paths, const InsidePath& folder) {
  paths.erase(folder.text);
  // '0' follows '/'.
  paths.erase(paths.lower_bound(folder.text + "/"), paths.lower_bound(folder.text + "0"));
}

/// git changes its files all the time. A folder that is moved there is noticed where it left.
bool is_worth_a_watch(const InsidePath& folder) {
  return std::ranges::none_of(split(folder.text, '/'), is_git_name);
}

}  // namespace

bool SensitivePathIndex::is_candidate(const InsidePath& file, FileKind kind) const {
  const std::string_view name = std::string_view(file.text).substr(file.text.rfind('/') + 1);
  return kind == FileKind::socket || kind == FileKind::fifo || is_read_only_name(name) ||
         secret_likelihood(file.text) != SecretLikelihood::none || is_wanted_(file);
}

class SensitivePathIndex::Walker final : public TreeWalker {
 public:
  Walker(SensitivePathIndex& index, const std::stop_token& stop)
      : TreeWalker(index.workspace_, &index.watch_, stop), index_(index) {}

  /// If true, the walk must start again, because the first folders were not watched.
  bool has_started_watch() const { return has_started_watch_; }
  bool is_finished() const override {
    return has_started_watch_ || index_.folders_.size() >= kMaxFolders;
  }

  /// Adds a path as it is now, with all that is beneath it.
  void add(const Fd& root, const InsidePath& path) {
    const auto status = status_at(root.get(), path.text);
    if (status && is_relevant(path, status->kind))
      walk(path, visit(path.parent(), {path.name(), status->kind}));
  }

 private:
  bool is_relevant(const InsidePath& path, FileKind kind) const {
    return kind == FileKind::folder || index_.is_candidate(path, kind);
  }

  std::optional<std::vector<Entry>> known_entries(const InsidePath& path) override {
    return index_.watch_.is_active() && needs_watch(path) ? read_ahead_.take(path) : std::nullopt;
  }

  std::vector<Entry> list(const InsidePath& path, const Fd& folder) override {
    const FileStatus status = status_of(folder.get());
    const std::tuple version(status.inode, status.changed.tv_sec, status.changed.tv_nsec);
    Listing& listing = index_.listings_[path.text];
    if (listing.version == version) return listing.entries;
    listing = {};
    // A second change within one tick of the file system's clock would not change the time.
    const bool can_cache = std::time(nullptr) - status.changed.tv_sec > 2;
    list_folder(folder.get(), [&](std::string_view name, FileKind kind) {
      if (is_relevant(path / name, kind)) listing.entries.push_back({std::string(name), kind});
    });
    if (can_cache) listing.version = version;
    return listing.entries;
  }

  bool needs_watch(const InsidePath& folder) const override { return is_worth_a_watch(folder); }

  Step visit(const InsidePath& folder, const Entry& entry) override {
    constexpr std::size_t kMaxPathBytes = 3500;  // Leaves room for a name, within PATH_MAX.
    const InsidePath path = folder / entry.name;
    const bool is_folder = entry.kind == FileKind::folder;
    if (!is_folder || is_read_only_name(entry.name) || index_.is_wanted_(path))
      index_.candidates_.insert(path.text);
    if (is_folder) index_.folders_.insert(path.text);
    has_started_watch_ = index_.folders_.size() + index_.candidates_.size() >= kWorthWatching &&
                         index_.watch_.start();
    if (!is_folder) return Step::next;
    return index_.workspace_.root().native().size() + path.text.size() < kMaxPathBytes
               ? Step::enter_folder
               : Step::skip_folder;
  }

  void on_skipped(const InsidePath& folder, std::error_code error) override {
    if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory)
      return;
    if (error && error != std::errc::permission_denied) throw std::system_error(error, folder.text);
    index_.unreadable_.push_back(folder);
  }

  SensitivePathIndex& index_;
  bool has_started_watch_ = false;
  ReadAhead read_ahead_{index_.workspace_,
                        &index_.watch_,
                        {is_worth_a_watch, [this](const InsidePath& path, FileKind kind) {
                           return is_relevant(path, kind);
                         }}};
};

bool SensitivePathIndex::update(const std::stop_token& stop) {
  const bool was_current = std::exchange(is_current_, false);  // In case a walk throws.
  const std::optional<TreeWatch::Changes> changes = watch_.take();
  is_current_ = (was_current && changes && apply(*changes, stop)) || rebuild(stop);
  // The guards must not depend on the order in which folders were found.
  std::ranges::sort(unreadable_, {}, &InsidePath::text);
  return is_current_;
}

void SensitivePathIndex::forget(const InsidePath& folder) {
  erase_within(folders_, folder);
  erase_within(candidates_, folder);
  std::erase_if(unreadable_, [&](const InsidePath& path) { return path.is_within(folder); });
}

/// The changed folders. If one of them was known, it may have moved into a repository, which is not
/// watched, so the repositories count too.
std::set<std::string> SensitivePathIndex::folders_to_walk(const TreeWatch::Changes& changes) const {
  std::set<std::string> folders;
  for (const auto& [path, is_folder] : changes) {
    if (is_folder) folders.insert(path);
  }
  if (std::ranges::none_of(folders, [&](auto& path) { return folders_.contains(path); }))
    return folders;
  for (const std::string& path : candidates_) {
    if (is_git_name(InsidePath{path}.name())) folders.insert(path);
  }
  return folders;
}

/// Returns false if the whole tree must be walked again.
bool SensitivePathIndex::apply(const TreeWatch::Changes& changes, const std::stop_token& stop) {
  const std::set<std::string> folders = folders_to_walk(changes);
  const Fd root = workspace_.open_folder({"."});
  Walker walker(*this, stop);
  const auto is_covered = [&](const InsidePath& path) {
    return path.parent().is_within_any(folders) ||
           std::ranges::any_of(unreadable_, [&](const InsidePath& folder) {
             return path.text != folder.text && path.is_within(folder);
           });
  };
  for (const std::string& folder : folders) {
    if (is_covered({folder})) continue;
    forget({folder});
    walker.add(root, {folder});
  }
  for (const auto& [path, is_folder] : changes) {
    if (!folders.contains(path) && !is_covered({path})) walker.add(root, {path});
  }
  return !walker.is_finished();
}

bool SensitivePathIndex::rebuild(const std::stop_token& stop) {
  folders_.clear();
  candidates_.clear();
  unreadable_.clear();
  Walker walker(*this, stop);
  walker.walk({"."});
  if (walker.has_started_watch()) return rebuild(stop);
  std::erase_if(listings_, [this](const auto& listing) {
    return listing.first != "." && !folders_.contains(listing.first);
  });
  return !walker.is_finished();
}

}  // namespace tenon
