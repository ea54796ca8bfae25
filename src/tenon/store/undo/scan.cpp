#include "tenon/store/undo/scan.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <set>

#include "tenon/os/environment.hpp"
#include "tenon/os/read_ahead.hpp"
#include "tenon/os/tree_walker.hpp"
#include "tenon/store/undo/uncopied.hpp"

namespace tenon {
namespace {

/// Walks the tree and reads the index side by side, in the same order, so that it keeps only the
/// differences in memory.
class Scanner final : public TreeWalker {
 public:
  Scanner(const ScanPlan& plan, const InsidePath& scope, Scan& scan, const std::stop_token& stop)
      : TreeWalker(plan.workspace, plan.watch, stop),
        plan_(plan),
        scope_(scope),
        scan_(scan),
        known_(plan.store.read_index(scope)) {}

  void run() {
    if (scope_.text == ".") {
      walk(scope_);
    } else if (const auto status = status_if_reachable(plan_.workspace, scope_)) {
      walk(scope_, compare(scope_, *status, false));
    }
    for (; known_ && !is_finished(); known_.next())
      scan_.missing.push_back({std::string(known_.path())});
  }

 private:
  bool is_finished() const override {
    return plan_.coverage == Coverage::everything &&
           (scan_.entries > plan_.max_entries || scan_.is_too_large());
  }

  bool is_own_folder(const InsidePath& path) const {
    return std::ranges::count(plan_.own_folders, path.text, &InsidePath::text) > 0;
  }

  bool will_probably_enter(const InsidePath& folder) const {
    return !is_repository(folder) && !is_own_folder(folder) &&
           !(plan_.skips_rebuildable && is_rebuildable_name(folder.name()));
  }

  std::optional<std::vector<Entry>> known_entries(const InsidePath& path) override {
    if (plan_.max_entries < Scan::kMaxEntries) return std::nullopt;  // This scan ends soon.
    return read_ahead_.take(path);
  }

  /// Returns true if the index has the path. Earlier entries of the index are reported as missing.
  bool advance_to(std::string_view path) {
    for (; known_ && known_.path() < path; known_.next()) {
      scan_.missing.push_back({std::string(known_.path())});
    }
    return known_ && known_.path() == path;
  }

  Step visit(const InsidePath& folder, const Entry& entry) override {
    const auto status = status_of_entry(folder, entry);
    if (!status) return Step::next;
    return compare(folder / entry.name, *status, unseen_folders_.contains(folder.text));
  }

  /// The index keeps its entries for a folder that is not listed.
  void on_skipped(const InsidePath& folder, std::error_code /*error*/) override {
    const std::string prefix = folder.text == "." ? "" : folder.text + "/";
    advance_to(prefix);
    while (known_ && known_.path().starts_with(prefix)) known_.next();
  }

  Step compare(const InsidePath& path, const FileStatus& status, bool was_unseen) {
    if (status.kind == FileKind::socket || status.kind == FileKind::device) return Step::next;
    const bool is_known = advance_to(path.text);
    if (is_own_folder(path)) {
      if (is_known) known_.next();
      return Step::skip_folder;
    }
    const bool is_folder = status.is_folder();
    const bool is_limited = plan_.coverage == Coverage::indexed;
    const FileState before = is_known && (is_folder || is_limited) ? known_.state() : FileState();
    const bool is_stored =
        (is_folder ? covers_folder(path, status, before) : covers_file(path, status)) &&
        (!is_limited || fits_limits(status, before));
    const std::size_t size = is_folder || !is_stored ? 0 : status.size;
    ++scan_.entries;
    scan_.bytes += size;
    const std::string_view now = stamp(status, is_stored);
    if (!is_known || now.empty() || now != known_.stamp()) {
      scan_.candidates.push_back(
          {path, std::string(now), nanoseconds(status.changed), size, is_stored, was_unseen});
    }
    if (is_known) known_.next();
    if (!is_folder) return Step::next;
    if (was_unseen || was_not_listed(before)) unseen_folders_.insert(path.text);
    return is_stored ? Step::enter_folder : Step::skip_folder;
  }

  /// For a workspace that is too large: what was covered stays covered, and little is added.
  bool fits_limits(const FileStatus& status, const FileState& before) {
    constexpr std::size_t kMaxNewFileBytes = 1'000'000;
    constexpr std::size_t kMaxNewFiles = 1000;
    if (status.is_folder()) return before.kind == FileState::Kind::folder;
    return before.exists() ? !before.is_unstored()
                           : status.size <= kMaxNewFileBytes && ++new_files_ <= kMaxNewFiles;
  }

  static bool was_not_listed(const FileState& state) {
    constexpr unsigned kToList = 0500;  // The owner's rights to read and to search.
    return state.kind == FileState::Kind::unstored_folder ||
           (state.kind == FileState::Kind::folder && (state.mode & kToList) != kToList &&
            !is_superuser());
  }

  static bool is_repository(const InsidePath& path) {
    return path.text == ".git" || path.text.ends_with("/.git");
  }

  bool covers_file(const InsidePath& path, const FileStatus& status) {
    if (status.links > 1) scan_.unwatchable[path.text] = status.inode;
    const bool is_large = status.size > FileState::kMaxFileBytes;
    if (is_large) scan_.large_files.push_back(path.text);
    return !is_large && !is_repository(path);
  }

  /// A covered folder stays covered: running CMake in a source folder must not exclude it from
  /// undo.
  bool covers_folder(const InsidePath& path, const FileStatus& status, const FileState& before) {
    constexpr std::size_t kMaxPathBytes = 3000;  // The kernel refuses a path that is much longer.
    if (is_repository(path) || path.text.size() > kMaxPathBytes) return false;
    if (!plan_.skips_rebuildable || before.kind == FileState::Kind::folder) return true;
    if (is_rebuildable_name(path.name())) return false;
    const bool is_marked = is_generated_folder(plan_.workspace.root() / path.text);
    if (is_marked) scan_.unwatchable[path.text] = status.inode;
    return !is_marked;
  }

  /// Valid until the next call.
  std::string_view stamp(const FileStatus& status, bool is_stored) {
    char* end = stamp_.data();
    if (status.is_folder()) {
      // Its times are left out: they change with its entries, which are compared separately.
      constexpr unsigned kFolderType = 040000;  // Stored stamps include the type bits of the mode.
      end = fmt::format_to(end, FMT_COMPILE("{} {} {} {} {}"), status.inode,
                           kFolderType | status.mode, status.owner, status.group, is_stored);
    } else if (started_ - status.changed.tv_sec > 2) {
      // A newer file could change again within one clock tick and keep the same times.
      end = fmt::format_to(end, FMT_COMPILE("{} {} {} {}"), status.inode, status.size,
                           nanoseconds(status.modified), nanoseconds(status.changed));
    }
    return {stamp_.data(), end};
  }

  const ScanPlan& plan_;
  const InsidePath& scope_;
  Scan& scan_;
  IndexReader known_;
  std::set<std::string> unseen_folders_;
  std::size_t new_files_ = 0;
  std::time_t started_ = std::time(nullptr);
  std::array<char, 128> stamp_{};  ///< Room for five numbers of 64 bits.
  ReadAhead read_ahead_{
      plan_.workspace,
      plan_.watch,
      {.will_enter = [this](const InsidePath& folder) { return will_probably_enter(folder); },
       .reads_status = true}};
};

}  // namespace

Scan scan_tree(const ScanPlan& plan, const std::vector<InsidePath>& scopes,
               const std::stop_token& stop) {
  Scan scan;
  for (const InsidePath& scope : scopes) Scanner(plan, scope, scan, stop).run();
  return scan;
}

}  // namespace tenon
