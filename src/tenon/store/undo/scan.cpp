#include "tenon/store/undo/scan.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "tenon/core/error.hpp"

namespace tenon {
namespace {

class Scanner {
 public:
  Scanner(const Workspace& workspace, const Index& index, const fs::path& own, Reach reach)
      : workspace_(workspace),
        index_(index),
        own_(own.lexically_relative(workspace.root())),
        reach_(reach) {}

  Scan run(const InsidePath& scope, const std::stop_token& stop) {
    whole_ = scope.text == ".";
    if (whole_) {
      pending_.push_back(scope);
    } else if (const auto status = status_if_reachable(workspace_, scope)) {
      add(scope, *status);
    }
    while (!pending_.empty() && !is_full()) {
      throw_if_stopped(stop);
      const InsidePath folder = std::move(pending_.back());
      pending_.pop_back();
      list(folder);
    }
    return std::move(scan_);
  }

 private:
  bool is_full() const { return reach_ == Reach::everything && scan_.is_too_large(); }

  void list(const InsidePath& folder) {
    try {
      const Fd fd = workspace_.open(folder, O_PATH | O_DIRECTORY);
      for_each_entry(fd.get(), [&](std::string_view name, unsigned char) {
        struct stat status {};
        if (is_full() || (reach_ == Reach::indexed && !index_.contains((folder / name).text)))
          return;
        if (::fstatat(fd.get(), std::string(name).c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) {
          add(folder / name, status);
        }
      });
    } catch (const std::runtime_error&) {  // Closed to us, or gone.
      scan_.unseen.insert(folder.text);
    }
  }

  void add(const InsidePath& path, const struct stat& status) {
    const bool is_folder = S_ISDIR(status.st_mode);
    if (S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) return;
    const auto size = is_folder ? 0 : static_cast<std::size_t>(status.st_size);
    const bool large = size > FileState::kMaxFileBytes;
    const bool skipped = large || path.name() == ".git" || (is_folder && is_skipped(path));
    Scan::Item item{stamp(status), nanoseconds(status.st_ctim), skipped ? 0 : size};
    if (skipped) item.unstored = unstored_state(status);
    if (large) scan_.large_files.push_back(path.text);
    if (is_folder && skipped) scan_.unseen.insert(path.text);
    if (is_folder && !skipped) pending_.push_back(path);
    scan_.bytes += item.size;
    scan_.items.emplace(path.text, std::move(item));
  }

  /// A folder that is covered stays so: running CMake among the sources must not uncover them.
  bool is_skipped(const InsidePath& path) const {
    if (path.text == own_) return true;
    if (!whole_) return false;
    const auto known = index_.find(path.text);
    if (known != index_.end() && known->second.state.kind == FileState::Kind::folder) return false;
    if (path.name() == "node_modules" || path.name() == "__pycache__") return true;
    constexpr std::array kMarks = {"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"};
    return std::ranges::any_of(kMarks, [&](const char* mark) {
      return ::access((workspace_.root() / path.text / mark).c_str(), F_OK) == 0;
    });
  }

  std::string stamp(const struct stat& status) const {
    // A second change within one tick of the file system's clock would leave the times as they are.
    if (started_ - status.st_ctim.tv_sec <= 2) return "";
    return fmt::format("{} {} {} {}", status.st_ino, status.st_size, nanoseconds(status.st_mtim),
                       nanoseconds(status.st_ctim));
  }

  const Workspace& workspace_;
  const Index& index_;
  std::string own_;
  Reach reach_;
  bool whole_ = false;
  std::time_t started_ = std::time(nullptr);
  std::vector<InsidePath> pending_;
  Scan scan_;
};

}  // namespace

std::int64_t nanoseconds(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

Scan scan_tree(const Workspace& workspace, const InsidePath& scope, const Index& index,
               const fs::path& own, Reach reach, const std::stop_token& stop) {
  return Scanner(workspace, index, own, reach).run(scope, stop);
}

}  // namespace tenon
