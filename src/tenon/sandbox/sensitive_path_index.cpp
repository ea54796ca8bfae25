#include "tenon/sandbox/sensitive_path_index.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {

bool SensitivePathIndex::is_candidate(const InsidePath& file, FileKind kind) const {
  return kind == FileKind::socket || kind == FileKind::fifo || is_read_only_name(file.name()) ||
         secret_likelihood(file.text) != SecretLikelihood::none || is_wanted_(file);
}

class SensitivePathIndex::Walker final : public TreeWalker {
 public:
  Walker(SensitivePathIndex& index, const std::stop_token& stop)
      : TreeWalker(index.workspace_, &index.watch_, stop), index_(index) {}

  /// If true, the walk must start again, because the first folders were not watched.
  bool has_started_watch() const { return has_started_watch_; }
  bool is_finished() const override { return has_started_watch_ || folders_ > kMaxFolders; }

 private:
  std::vector<Entry> list(const InsidePath& path, const Fd& folder) override {
    constexpr std::size_t kMaxPathBytes = 3500;  // Leaves room for a name, within PATH_MAX.
    if (index_.workspace_.root().native().size() + path.text.size() >= kMaxPathBytes) {
      index_.unreadable_.push_back(path);
      return {};
    }
    const FileStatus status = status_of(folder.get());
    const std::tuple version(status.inode, status.changed.tv_sec, status.changed.tv_nsec);
    Listing& listing = index_.listings_[path.text];
    if (listing.version == version) return listing.entries;
    listing = {};
    // A second change within one tick of the file system's clock would not change the time.
    const bool can_cache = std::time(nullptr) - status.changed.tv_sec > 2;
    list_folder(folder.get(), [&](std::string_view name, FileKind kind) {
      if (kind == FileKind::folder || index_.is_candidate(path / name, kind))
        listing.entries.push_back({std::string(name), kind});
    });
    if (can_cache) listing.version = version;
    return listing.entries;
  }

  /// git changes its files all the time. A folder that is moved there is noticed where it left.
  bool needs_watch(const InsidePath& folder) const override {
    return std::ranges::none_of(split(folder.text, '/'), is_git_name);
  }

  Step visit(const InsidePath& folder, const Entry& entry) override {
    const bool is_folder = entry.kind == FileKind::folder;
    if (!is_folder || is_read_only_name(entry.name) || index_.is_wanted_(folder / entry.name))
      index_.candidates_.insert((folder / entry.name).text);
    if (is_folder) ++folders_;
    has_started_watch_ =
        folders_ + index_.candidates_.size() > kWorthWatching && index_.watch_.start();
    return is_folder ? Step::enter_folder : Step::next;
  }

  void on_skipped(const InsidePath& folder, std::error_code error) override {
    if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory)
      return;
    if (error != std::errc::permission_denied) throw std::system_error(error, folder.text);
    index_.unreadable_.push_back(folder);
  }

  SensitivePathIndex& index_;
  std::size_t folders_ = 1;
  bool has_started_watch_ = false;
};

bool SensitivePathIndex::update(const std::stop_token& stop) {
  if (apply_changes()) return true;
  is_current_ = false;  // In case the walk throws.
  is_current_ = rebuild(stop);
  return is_current_;
}

/// Returns false if the tree must be walked again.
bool SensitivePathIndex::apply_changes() {
  const std::optional<TreeWatch::Changes> changes = watch_.take();
  if (!changes || !is_current_) return false;
  const Fd root = workspace_.open_folder({"."});
  for (const auto& [text, is_folder] : *changes) {
    if (is_folder) return false;
    const InsidePath path{text};
    const auto contains_path = [&](const InsidePath& folder) { return path.is_within(folder); };
    if (std::ranges::any_of(unreadable_, contains_path)) continue;
    const auto status = status_at(root.get(), text);
    if (status && is_candidate(path, status->kind)) candidates_.insert(text);
  }
  return true;
}

bool SensitivePathIndex::rebuild(const std::stop_token& stop) {
  candidates_.clear();
  unreadable_.clear();
  Walker walker(*this, stop);
  walker.walk({"."});
  return walker.has_started_watch() ? rebuild(stop) : !walker.is_finished();
}

}  // namespace tenon
