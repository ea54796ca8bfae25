#include "tenon/store/undo/scan.hpp"

#include <fcntl.h>
#include <fmt/compile.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "tenon/core/error.hpp"

namespace tenon {
namespace {

/// Walks a tree in the order of the index, and reads the two side by side, so that it holds only
/// what differs.
class Scanner {
 public:
  Scanner(const ScanPlan& plan, const InsidePath& scope, Scan& scan, const std::stop_token& stop)
      : plan_(plan),
        scope_(scope),
        scan_(scan),
        stop_(stop),
        known_(plan.store.read_index(scope)) {}

  void run() {
    if (scope_.text == ".") {
      enter({scope_});
    } else if (const auto status = status_if_reachable(plan_.workspace, scope_)) {
      if (const auto folder = visit(scope_, *status, false)) enter(*folder);
    }
    for (; known_ && !is_full(); known_.next())
      scan_.missing.push_back({std::string(known_.path())});
  }

 private:
  struct Folder {
    InsidePath path;
    bool is_skipped = false;
    bool was_unseen = false;
    std::string prefix = path.text + "/";
  };

  bool is_full() const {
    return plan_.reach == Reach::everything &&
           (scan_.entries > plan_.max_entries || scan_.is_too_large());
  }

  /// Whether the index has the path. What it has before that is missing.
  bool reach(std::string_view path) {
    for (; known_ && known_.path() < path; known_.next()) {
      scan_.missing.push_back({std::string(known_.path())});
    }
    return known_ && known_.path() == path;
  }

  /// None if the folder is closed to us, or gone.
  Fd open(const InsidePath& folder) const {
    try {
      return plan_.workspace.open(folder, O_RDONLY | O_DIRECTORY);
    } catch (const std::runtime_error&) {
      return {};
    }
  }

  std::optional<std::vector<std::string>> names_in(const InsidePath& path, const Fd& folder) const {
    if (!folder || ::faccessat(folder.get(), ".", X_OK, 0) != 0) return std::nullopt;
    if (plan_.watch != nullptr) plan_.watch->add(path, folder);
    std::vector<std::string> names;
    try {
      for_each_entry(folder.get(), [&](std::string_view name, auto) { names.emplace_back(name); });
    } catch (const std::system_error&) {
      return std::nullopt;
    }
    std::ranges::sort(names);
    return names;
  }

  void enter(const Folder& folder) {
    throw_if_stopped(stop_);
    if (is_full()) return;
    Fd fd = folder.is_skipped ? Fd() : open(folder.path);
    const auto names = names_in(folder.path, fd);
    if (!names) return pass_over(folder);
    // In the index, "a.c" comes between "a" and "a/b".
    std::vector<Folder> waiting;
    for (const std::string& name : *names) {
      const InsidePath path = folder.path / name;
      for (; !waiting.empty() && waiting.back().prefix < path.text; waiting.pop_back()) {
        fd = Fd();  // Or a deep tree would use the descriptors up.
        enter(waiting.back());
      }
      if (is_full()) return;
      if (!fd) fd = open(folder.path);
      struct stat status {};
      if (::fstatat(fd.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
      if (auto inner = visit(path, status, folder.was_unseen)) waiting.push_back(std::move(*inner));
    }
    fd = Fd();
    for (; !waiting.empty(); waiting.pop_back()) enter(waiting.back());
  }

  /// What the index has in a folder that is not looked into stays.
  void pass_over(const Folder& folder) {
    const bool is_root = folder.path.text == ".";
    if (!is_root) reach(folder.prefix);
    while (known_ && (is_root || known_.path().starts_with(folder.prefix))) known_.next();
  }

  std::optional<Folder> visit(const InsidePath& path, const struct stat& status, bool was_unseen) {
    if (S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) return {};
    const bool is_known = reach(path.text);
    if (!is_known && plan_.reach == Reach::indexed) return {};
    const bool is_folder = S_ISDIR(status.st_mode);
    const FileState before = is_known && is_folder ? known_.state() : FileState();
    const bool is_stored =
        is_folder ? covers_folder(path, status, before) : covers_file(path, status);
    const std::size_t size = is_folder || !is_stored ? 0 : static_cast<std::size_t>(status.st_size);
    ++scan_.entries;
    scan_.bytes += size;
    const std::string_view now = stamp(status, is_stored);
    if (!is_known || now.empty() || now != known_.stamp()) {
      scan_.suspects.push_back(
          {path, std::string(now), nanoseconds(status.st_ctim), size, is_stored, was_unseen});
    }
    if (is_known) known_.next();
    if (!is_folder) return {};
    return Folder{path, !is_stored, was_unseen || hid_its_content(before)};
  }

  static bool hid_its_content(const FileState& state) {
    constexpr unsigned kToList = S_IRUSR | S_IXUSR;
    return state.kind == FileState::Kind::unstored_folder ||
           (state.kind == FileState::Kind::folder && (state.mode & kToList) != kToList &&
            ::geteuid() != 0);
  }

  static bool is_repository(const InsidePath& path) {
    return path.text == ".git" || path.text.ends_with("/.git");
  }

  bool covers_file(const InsidePath& path, const struct stat& status) {
    if (status.st_nlink > 1) scan_.unwatchable[path.text] = status.st_ino;
    const bool is_large = static_cast<std::size_t>(status.st_size) > FileState::kMaxFileBytes;
    if (is_large) scan_.large_files.push_back(path.text);
    return !is_large && !is_repository(path);
  }

  /// A folder that is covered stays so: running CMake among the sources must not uncover them.
  bool covers_folder(const InsidePath& path, const struct stat& status, const FileState& before) {
    if (path.text == plan_.own.text || is_repository(path)) return false;
    if (!plan_.skips_rebuildable || before.kind == FileState::Kind::folder) return true;
    if (path.name() == "node_modules" || path.name() == "__pycache__") return false;
    constexpr std::array kMarks = {"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"};
    const bool is_marked = std::ranges::any_of(kMarks, [&](const char* mark) {
      return ::access((plan_.workspace.root() / path.text / mark).c_str(), F_OK) == 0;
    });
    if (is_marked) scan_.unwatchable[path.text] = status.st_ino;
    return !is_marked;
  }

  /// Valid until the next call.
  std::string_view stamp(const struct stat& status, bool is_stored) {
    char* end = stamp_.data();
    if (S_ISDIR(
            status.st_mode)) {  // Its times change with its entries, which speak for themselves.
      end = fmt::format_to(end, FMT_COMPILE("{} {} {} {} {}"), status.st_ino, status.st_mode,
                           status.st_uid, status.st_gid, is_stored);
    } else if (started_ - status.st_ctim.tv_sec > 2) {
      // Any fresher, and a second change within one tick of the clock could leave the same times.
      end = fmt::format_to(end, FMT_COMPILE("{} {} {} {}"), status.st_ino, status.st_size,
                           nanoseconds(status.st_mtim), nanoseconds(status.st_ctim));
    }
    return {stamp_.data(), end};
  }

  const ScanPlan& plan_;
  const InsidePath& scope_;
  Scan& scan_;
  const std::stop_token& stop_;
  IndexReader known_;
  std::time_t started_ = std::time(nullptr);
  std::array<char, 128> stamp_{};  ///< Room for five numbers of 64 bits.
};

}  // namespace

std::int64_t nanoseconds(const timespec& time) {
  // A file's time can be set to any year, so this may wrap round.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U +
                                   static_cast<std::uint64_t>(time.tv_nsec));
}

Scan scan_tree(const ScanPlan& plan, const std::vector<InsidePath>& scopes,
               const std::stop_token& stop) {
  Scan scan;
  for (const InsidePath& scope : scopes) Scanner(plan, scope, scan, stop).run();
  return scan;
}

}  // namespace tenon
